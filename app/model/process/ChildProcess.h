// A running copy of the program, and the socket to it.
#pragma once

#include "app/model/process/Protocol.h"

namespace texel {

class ChildProcess {
public:
  /// Throws Error if it cannot start.
  explicit ChildProcess(const std::string &program);
  ~ChildProcess();
  ChildProcess(const ChildProcess &) = delete;
  ChildProcess &operator=(const ChildProcess &) = delete;

  int id() const { return id_; }
  int socket() const { return socket_; }
  uint64_t residentBytes() const;
  /// Whether it has ended, or spoken unasked.
  bool hungUp() const;
  /// Any thread may call this, until `finish`.
  void kill() const;
  /// Ends it if it still runs, and says how it ended.
  std::string finish();

private:
  int id_ = 0;
  int socket_ = -1;
};

} // namespace texel
