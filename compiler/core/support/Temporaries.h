// The temporary files of this process, so that it leaves none behind however it is ended.
#pragma once

#include <string>
#include <sys/types.h>

namespace texel::temporaries {

/// Creates a file that must not exist yet. Gives its descriptor, or -1 with `errno` set.
int create(const std::string &path, mode_t mode);
/// Call it once the file has been renamed or removed.
void forget(const std::string &path);

/// For a process that is about to end with no destructors run; no more can be created. A signal handler may
/// call it.
void removeAll();
/// Has Ctrl+C, and the other signals that ask a program to end, call `removeAll` first. For `main`.
void removeOnSignals();

} // namespace texel::temporaries
