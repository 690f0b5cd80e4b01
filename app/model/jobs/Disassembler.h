// Has a driver compile the newest builds to machine code.
#pragma once

#include "app/model/live/Session.h"
#include "app/model/machine/MachineCode.h"

namespace texel {

class Disassembler {
public:
  /// Whether the machine code is in view. It is also made for variants that name a GPU.
  bool shown = false;

  explicit Disassembler(Services &services) : errand_(services) {}

  void update(const Session &session);

  /// B's; null until there is some, and after an error.
  const std::shared_ptr<const MachineCode> &code() const { return code_; }
  /// Null unless a variant is pinned, too.
  const std::shared_ptr<const MachineDiff> &diff() const { return diff_; }
  const std::vector<Diagnostic> &errors() const { return errors_; }
  bool busy() const { return errand_.busy(); }

private:
  std::shared_ptr<const Build> a_;
  std::shared_ptr<const Build> b_;
  std::shared_ptr<const MachineCode> code_;
  std::shared_ptr<const MachineDiff> diff_;
  std::vector<Diagnostic> errors_;
  Errand errand_;
};

} // namespace texel
