/* The host plugin with one thing changed. ALTERATION names the function below that changes it, and the plugin. */
#include <dlfcn.h>
#include <signal.h>
#include <string.h>
#include <sycl/plugin.h>
#include <sys/mman.h>
#include <unistd.h>

#define TEXT(name) #name
#define EXPANDED_TEXT(name) TEXT(name)

static const sickle_plugin* host;

sickle_plugin* wrong_version(sickle_plugin* table) {
  ++table->version;
  return table;
}

sickle_plugin* null_entry(sickle_plugin* table) {
  table->fill = NULL;
  return table;
}

/* A fill overtakes the lane's earlier commands. */
static sickle_status fill_at_once(sickle_lane lane, const sickle_fill* fill, sickle_mark mark) {
  for (uint64_t index = 0; index < fill->count; ++index) {
    memcpy((char*)fill->destination + index * fill->element_size, &fill->value, fill->element_size);
  }
  return mark ? host->record(lane, mark) : SICKLE_OK;
}

sickle_plugin* out_of_order(sickle_plugin* table) {
  table->fill = fill_at_once;
  return table;
}

/* The mark goes in ahead of the kernel. */
static sickle_status launch_behind_mark(sickle_lane lane, const sickle_launch* launch, sickle_mark mark) {
  if (mark) host->record(lane, mark);
  return host->launch(lane, launch, NULL);
}

sickle_plugin* early_marks(sickle_plugin* table) {
  table->launch = launch_behind_mark;
  return table;
}

static sickle_status copy_all_but_a_byte(sickle_lane lane, const sickle_copy* copy, sickle_mark mark) {
  sickle_copy shorter = *copy;
  if (shorter.extent[0] > 4096) --shorter.extent[0];
  return host->copy(lane, &shorter, mark);
}

sickle_plugin* short_copies(sickle_plugin* table) {
  table->copy = copy_all_but_a_byte;
  return table;
}

static sickle_status crash(sickle_module module, const void** code, uint64_t* size) { return raise(SIGKILL); }

static sickle_status hang(sickle_mark mark, uint64_t* start, uint64_t* end) {
  for (;;) pause();
}

sickle_plugin* unsound(sickle_plugin* table) {
  table->module_binary = crash;
  table->mark_times = hang;
  return table;
}

static sickle_status describe_less(sickle_device device, sickle_device_info* info) {
  const size_t size = info->size, known = offsetof(sickle_device_info, max_global_size);
  if (size > known) info->size = known;
  const sickle_status status = host->device_info(device, info);
  info->size = size;
  info->abilities &= ~(uint64_t)SICKLE_HAS_TIMED_MARKS;
  return status;
}

/* No fault: the shortest table that there can be. It ends where memory does, so that reading past it crashes. */
sickle_plugin* short_table(sickle_plugin* table) {
  const size_t page = sysconf(_SC_PAGESIZE);
  char* pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0) return NULL;
  table->size = offsetof(sickle_plugin, mark_times);
  table->device_info = describe_less;
  return memcpy(pages + page - table->size, table, table->size);
}

const sickle_plugin* sickle_plugin_entry(uint32_t version) {
  static sickle_plugin table;
  static const sickle_plugin* altered;
  if (altered) return altered;
  void* library = dlopen(HOST_PLUGIN, RTLD_NOW);
  if (!library) return NULL;
  host = ((sickle_plugin_entry_function)dlsym(library, "sickle_plugin_entry"))(version);
  table = *host;
  table.name = EXPANDED_TEXT(ALTERATION);
  return altered = ALTERATION(&table);
}
