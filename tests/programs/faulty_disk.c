/* Preloaded, it stops each write to a file on disk half way: the disk is full or, with KILL_WRITER, the process dies.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
  struct stat status;
  const int is_on_disk = fstat(descriptor, &status) == 0 && status.st_nlink != 0;
  if (!is_on_disk || offset == 0) return syscall(SYS_pwrite64, descriptor, bytes, is_on_disk ? size / 2 : size, offset);
  if (getenv("KILL_WRITER") != NULL) raise(SIGKILL);
  errno = ENOSPC;
  return -1;
}
