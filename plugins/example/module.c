/* Modules. The device takes the portable IR, and has its own compiler: clang, which links the IR with chip.c. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "example.h"

__asm__(".pushsection .rodata\nchip_source:\n.incbin \"" CHIP_SOURCE "\"\n.byte 0\n.popsection");
__attribute__((visibility("hidden"))) extern const char chip_source[];

struct sickle_module_t {
  void* library;
  _Atomic(sickle_kernel) kernels;
};

/* The compiler's files, in a temporary folder. */
enum { IR, CHIP, LIBRARY, LOG, FILE_COUNT };
static const char* const file_names[FILE_COUNT] = {"kernels.bc", "chip.c", "kernels.so", "log"};
typedef char file_path[PATH_MAX + 16];

static bool write_file(const char* path, const void* bytes, size_t size) {
  FILE* file = fopen(path, "wbe");
  if (!file) return false;
  const bool is_written = fwrite(bytes, 1, size, file) == size;
  return fclose(file) == 0 && is_written;
}

static sickle_status compile(file_path paths[FILE_COUNT]) {
  char* arguments[] = {"clang-22",  "-O2", "-shared", "-fPIC",        "-flto", "-fuse-ld=lld", "-w", paths[IR],
                       paths[CHIP], "-lm", "-o",      paths[LIBRARY], NULL};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, paths[LOG], O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    return fail(SICKLE_UNAVAILABLE, "the example device needs %s on PATH: %s", arguments[0], strerror(error));
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (status == 0) return SICKLE_OK;

  char log[800] = "";
  FILE* file = fopen(paths[LOG], "re");
  if (file) {
    log[fread(log, 1, sizeof log - 1, file)] = '\0';
    fclose(file);
  }
  return fail(SICKLE_INVALID_CODE, "the kernels do not compile: %s", log);
}

static sickle_status build(file_path paths[FILE_COUNT], const void* code, uint64_t size, void** library) {
  if (!write_file(paths[IR], code, size) || !write_file(paths[CHIP], chip_source, strlen(chip_source))) {
    return fail(SICKLE_FAILED, "cannot write beside %s: %s", paths[IR], strerror(errno));
  }
  const sickle_status status = compile(paths);
  if (status != SICKLE_OK) return status;
  *library = dlopen(paths[LIBRARY], RTLD_NOW | RTLD_LOCAL);
  return *library ? SICKLE_OK : fail(SICKLE_INVALID_CODE, "the kernels do not load: %s", dlerror());
}

sickle_status module_load(sickle_context context, sickle_device device, sickle_code_format format, const void* code,
                          uint64_t size, sickle_module* module) {
  if (format != SICKLE_CODE_PORTABLE_IR) return fail(SICKLE_UNSUPPORTED, "the example device takes only portable IR");
  const char* parent = getenv("TMPDIR");
  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%s/sycl-example-XXXXXX", parent && *parent ? parent : "/tmp");
  if (!mkdtemp(folder)) return fail(SICKLE_FAILED, "cannot make %s (check TMPDIR): %s", folder, strerror(errno));
  file_path paths[FILE_COUNT];
  for (int file = 0; file < FILE_COUNT; ++file)
    snprintf(paths[file], sizeof paths[file], "%s/%s", folder, file_names[file]);

  *module = calloc(1, sizeof **module);
  const sickle_status status = *module ? build(paths, code, size, &(*module)->library) : out_of_memory();
  if (status != SICKLE_OK) free(*module);
  for (int file = 0; file < FILE_COUNT; ++file) unlink(paths[file]);
  rmdir(folder);
  return status;
}

sickle_status module_binary(sickle_module module, const void** code, uint64_t* size) {
  return fail(SICKLE_UNSUPPORTED, "the example device keeps no binaries");
}

sickle_status module_kernel(sickle_module module, const char* symbol, sickle_kernel* kernel, sickle_kernel_info* info) {
  void* entry = dlsym(module->library, symbol);
  if (!entry) return fail(SICKLE_INVALID_ARGUMENT, "the module has no kernel %s", symbol);
  sickle_kernel made = malloc(sizeof *made);
  if (!made) return out_of_memory();
  made->entry = (void (*)(const void*))entry;
  made->run = (chip_run_function*)dlsym(module->library, "chip_run");
  made->next = atomic_exchange(&module->kernels, made);
  *kernel = made;
  deliver(info, &(sickle_kernel_info){.max_group_size = MAX_GROUP_SIZE}, sizeof *info);
  return SICKLE_OK;
}

sickle_status module_destroy(sickle_module module) {
  for (sickle_kernel kernel = module->kernels, next = NULL; kernel; kernel = next) {
    next = kernel->next;
    free(kernel);
  }
  dlclose(module->library);
  free(module);
  return SICKLE_OK;
}
