// The table of drivers' faults that Texel gets round. compiler/passes/workarounds has the code for each, and
// a kernel that shows it.
#pragma once

#include "compiler/core/choices/Choices.h"

namespace texel {

/// In the table's order.
enum class Workaround : uint8_t {
  NarrowArithmetic,
  NarrowFromFloat,
  WideDivision,
  WideShift,
  WideFromFloat,
  WideExtension,
  VectorDivision,
  IntegerMagnitude,
  MixedClamp,
  BitCount,
  MaskCarry,
  CarriedBoolean,
  ByteTable,
  NegatedCoordinate,
  TexelConversion,
  DoubleExtremum,
  DoubleRounding,
  LoopTest,
  SubgroupCount,
  ConstantZero,
  ExpLogEdges,
  FastHyperbolics,
  StoredInfinity,
};

struct FaultyDriver {
  DriverId id = DriverId::Any;
  /// The version on which the fault was seen. Earlier and later ones are taken to have it too.
  Version seen;
  /// The first version that is known to be right.
  std::optional<Version> mended;
};

struct WorkaroundInfo {
  Workaround id;
  /// As `--workarounds` takes it.
  std::string_view name;
  std::vector<FaultyDriver> drivers;
  /// What such a driver does, as a sentence without its subject.
  std::string_view fault;
  /// What the code does instead.
  std::string_view remedy;
};

std::span<const WorkaroundInfo> allWorkarounds();
const WorkaroundInfo &infoOf(Workaround workaround);

/// Whether the driver has the fault. The driver of a portable target may have any.
bool isNeeded(Workaround workaround, Driver driver);
/// Whether the choices switch it on.
bool isOn(Workaround workaround, const Choices &choices, Driver driver);
/// The drivers that have the fault, such as "NVIDIA 580.178" or "lavapipe before 26.2".
std::string driversOf(Workaround workaround);

} // namespace texel
