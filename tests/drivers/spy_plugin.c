// Stands in for the plugin in REAL_PLUGIN, and shows each copy to the program before passing it on.
#include <dlfcn.h>
#include <sycl/plugin.h>

void note_copy(const char* backend, const sickle_copy* copy);

static const sickle_plugin* real;

static sickle_status noted_copy(sickle_lane lane, const sickle_copy* copy, sickle_mark mark) {
  note_copy(real->name, copy);
  return real->copy(lane, copy, mark);
}

const sickle_plugin* sickle_plugin_entry(uint32_t version) {
  static sickle_plugin table;
  void* library = dlopen(REAL_PLUGIN, RTLD_NOW | RTLD_LOCAL);
  if (!library) return NULL;
  real = ((sickle_plugin_entry_function)dlsym(library, "sickle_plugin_entry"))(version);
  table = *real;
  table.copy = noted_copy;
  return &table;
}
