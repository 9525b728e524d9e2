/* The kernel image: what the compiler embeds in an object file for libsycl to read.
 * Users' binaries hold these structs, so any change to them takes a new version, and old versions stay readable. */
#ifndef SYCL_DETAIL_IMAGE_H
#define SYCL_DETAIL_IMAGE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SICKLE_IMAGE_VERSION 1

/* All the kernels of an image, in one format. */
typedef struct sickle_image_code {
  uint32_t format; /* A sickle_code_format. */
  const char* architecture;
  const char* options;
  const void* data;
  uint64_t size;
} sickle_image_code;

enum { SICKLE_NEEDS_FP16 = 1 << 0, SICKLE_NEEDS_FP64 = 1 << 1, SICKLE_NEEDS_ATOMIC64 = 1 << 2 };

/* A SYCL_EXTERNAL function. The file that defines it gives this the function's own symbol with ".sickle" added, so the
 * system's linker ties callers to it. The image is not registered, and lists such functions in the place of kernels. */
typedef struct sickle_image_export {
  const struct sickle_image* image;
  uint32_t index;
} sickle_image_export;

typedef struct sickle_image_kernel {
  const char* symbol; /* In every code of the image. */
  const char* name;   /* For people. */
  const uint32_t* pointer_offsets;
  uint32_t pointer_count;
  uint32_t needs;                  /* SICKLE_NEEDS_* */
  uint32_t required_local_size[3]; /* Axis 0 varies fastest. All 0 for no requirement. */
  uint32_t required_sub_group_size;
  uint32_t required_local_dimensions;        /* How many extents the requirement named. */
  uint64_t required_aspects;                 /* Bit N stands for the sycl::aspect of value N. */
  const sickle_image_export* const* imports; /* What it calls in other files. The image then has only portable IR. */
  uint32_t import_count;
} sickle_image_kernel;

enum {
  SICKLE_IMAGE_PREFERS_HOST_CODE = 1, /* For a debugger or a sanitizer, which see only the host compiler's code. */
  SICKLE_IMAGE_HAS_VARIABLES = 2      /* It is the start of a sickle_image_with_variables. */
};

/* The kernels of one translation unit. codes[0] is the portable IR. */
typedef struct sickle_image {
  uint32_t version;
  uint32_t flags;
  uint8_t digest[16]; /* Of the portable IR, which holds every option that affects the code. */
  const sickle_image_code* codes;
  const sickle_image_kernel* kernels;
  uint32_t code_count;
  uint32_t kernel_count;
} sickle_image;

typedef struct sickle_image_device_global {
  void* object; /* The host's. */
  uint64_t size;
} sickle_image_device_global;

/* What one kernel or SYCL_EXTERNAL function declares. A launch has those of its kernel and of all that it calls in
 * other files, in the order of their symbols. Its local memory starts with their group variables. Its closure is padded
 * to 8 bytes, followed by the address of each device_global's copy, and padded to its alignment, which is at least 8.
 */
typedef struct sickle_image_variables {
  uint64_t group_variable_size; /* A multiple of 128. */
  const sickle_image_device_global* device_globals;
  uint32_t device_global_count;
} sickle_image_variables;

typedef struct sickle_image_with_variables {
  sickle_image image;
  const sickle_image_variables* variables; /* For each of its kernels. */
} sickle_image_with_variables;

/* Called by each object file, before its own constructors and after its own destructors. */
__attribute__((visibility("default"))) void sickle_register_image(const sickle_image* image);
__attribute__((visibility("default"))) void sickle_unregister_image(const sickle_image* image);

#ifdef __cplusplus
}
#endif

#endif
