// What a driver makes of a program: its machine code, registers and occupancy.
#pragma once

#include "app/model/diff/Explain.h"
#include "app/model/variant/Variant.h"

namespace texel {

struct MachineCode {
  /// As `--gpu` names it, or the present device's name.
  std::string gpu;
  /// What the driver was given.
  Program program;
  ProgramCode code;
  /// For each kernel.
  std::vector<std::vector<DriverStatistic>> statistics;
};

struct MachineOrder {
  /// Its target is found anew: with `--gpu`, the target `device` means that GPU.
  CompileRequest request;
  Description description;
  /// For `resolveTarget`.
  std::string_view defaultTarget = kDeviceTarget;
  /// `--device`, which counts unless the choices name a GPU.
  std::string selector;
};

/// Throws Error, with the GPUs that are known or what to install, where there is none to be had.
MachineCode compileForGpu(CompilerProcess &compiler, MachineOrder order);

/// A side that names no GPU takes the other's.
void shareGpu(Choices &a, Choices &b);

struct MachineDiff {
  MachineCode a;
  MachineCode b;
  CodeComparison code;
  std::vector<Explanation> explanations;
};

MachineDiff diffMachineCode(MachineCode a, MachineCode b, const SourceMap &sources);

} // namespace texel
