#include "compiler/core/choices/Workarounds.h"

#include <algorithm>

namespace texel {
namespace {

constexpr FaultyDriver kNvidia = {DriverId::Nvidia, {580, 178}};
constexpr FaultyDriver kDebianLavapipe = {DriverId::Lavapipe, {22, 3}};
constexpr FaultyDriver kLavapipe = {DriverId::Lavapipe, {26, 2}};
constexpr FaultyDriver kOldLavapipe = {DriverId::Lavapipe, {22, 3}, Version{26, 2}};
constexpr FaultyDriver kSwiftShader = {DriverId::SwiftShader, {5, 0}};

std::string_view nameOf(DriverId id) {
  return id == DriverId::Nvidia ? "NVIDIA" : id == DriverId::Lavapipe ? "lavapipe" : "SwiftShader";
}

} // namespace

std::span<const WorkaroundInfo> allWorkarounds() {
  using enum Workaround;
  // clang-format off
  static const WorkaroundInfo table[] = {
      {NarrowArithmetic, "narrow-arithmetic", {kNvidia},
       "does not wrap a negated i8 or i16, and takes a wrong minimum or maximum with zero",
       "i8 and i16 are computed in 32-bit words"},
      {NarrowFromFloat, "narrow-from-float", {kNvidia},
       "leaves too many bits in an i8 or i16 that it converts from a float",
       "the conversion goes by way of i32"},
      {WideDivision, "wide-division", {kNvidia},
       "gives some i64 divisions the quotient of another",
       "the division is done in pairs of 32-bit words"},
      {WideShift, "wide-shift", {kNvidia},
       "loses the sign in some left shifts of i64, which it also finds in products",
       "i64 is shifted and multiplied in pairs of 32-bit words"},
      {WideFromFloat, "wide-from-float", {kNvidia},
       "saturates the low word of an i64 that it converts from a float",
       "each word is converted by itself"},
      {WideExtension, "wide-extension", {kOldLavapipe},
       "wrongly compares a constant with an i32 that was extended to i64 by its sign",
       "the sign is extended by arithmetic"},
      {VectorDivision, "vector-division", {kNvidia},
       "drops a division by a selected vector, if a lane that is not selected holds zero",
       "each lane is divided by itself"},
      {IntegerMagnitude, "integer-magnitude", {kNvidia},
       "takes the magnitude of the least integer to be positive",
       "the magnitude is made of shifts"},
      {MixedClamp, "mixed-clamp", {kNvidia},
       "takes a signed minimum of an unsigned maximum for a clamp, which cannot be negative",
       "a bit-field insert keeps the two apart"},
      {BitCount, "bit-count", {kNvidia},
       "counts the bits of a narrow or masked integer in its whole register",
       "a bit-field insert hides the operand's origin"},
      {MaskCarry, "mask-carry", {kNvidia},
       "finds a carry in the sum of zero and a mask of all ones",
       "a bit-field insert hides the addend's origin"},
      {CarriedBoolean, "carried-boolean", {kNvidia},
       "makes (a | b) | b always true where it unrolls a loop",
       "a carried i1 passes through a word"},
      {ByteTable, "byte-table", {kNvidia},
       "can read zero from a constant table of i8",
       "the table holds 32-bit words"},
      {NegatedCoordinate, "negated-coordinate", {kNvidia},
       "negates y as a float in a fetch at 2 - y",
       "a bit-field insert hides the negation"},
      {TexelConversion, "texel-conversion", {kNvidia},
       "miscompiles a change of width that takes all four lanes of a texel at once",
       "each lane is converted by itself"},
      {DoubleExtremum, "double-extremum", {kNvidia},
       "can pick the wrong f64 as a minimum or a maximum",
       "a comparison picks it"},
      {DoubleRounding, "double-rounding", {kDebianLavapipe, kLavapipe},
       "truncates an f64 that it should round, and loses the sign of zero, on a processor without AVX-512",
       "the rounding is made of floor"},
      {LoopTest, "loop-test", {kOldLavapipe, kSwiftShader},
       "loses the results that a loop computes in its test",
       "the loop carries them"},
      {SubgroupCount, "subgroup-count", {kOldLavapipe},
       "leaves a subgroup that is not full out of their count",
       "the count is at least what the workgroup needs"},
      {ConstantZero, "constant-zero", {kDebianLavapipe, kLavapipe},
       "folds a product or a quotient with a constant zero, even where it should be NaN or infinite",
       "a selection hides the zero"},
      {ExpLogEdges, "exp-log-edges", {kSwiftShader},
       "gives a number for the logarithm of zero, of a negative or of NaN, and for the exponential of NaN",
       "those values are selected afterwards"},
      {FastHyperbolics, "fast-hyperbolics", {kSwiftShader},
       "gives NaN for a large tanh, and numbers for hyperbolic functions that should be NaN or infinite",
       "tanh is bounded, and the others are computed as without afn"},
      {StoredInfinity, "stored-infinity", {kSwiftShader},
       "stores an infinity to an image of small floats as NaN, and lets a NaN spoil the next channel",
       "numbers are stored that it turns into those"},
  };
  // clang-format on
  return table;
}

const WorkaroundInfo &infoOf(Workaround workaround) {
  return allWorkarounds()[static_cast<size_t>(workaround)];
}

Spellings spellings(Workaround) {
  static const std::vector<std::string_view> names = [] {
    std::vector<std::string_view> all(allWorkarounds().size());
    std::ranges::transform(allWorkarounds(), all.begin(), &WorkaroundInfo::name);
    return all;
  }();
  return names;
}

bool isNeeded(Workaround workaround, Driver driver) {
  return driver.id == DriverId::Any ||
         std::ranges::any_of(infoOf(workaround).drivers, [&](const FaultyDriver &faulty) {
           return faulty.id == driver.id && (!faulty.mended || driver.version < *faulty.mended);
         });
}

bool isOn(Workaround workaround, const Choices &choices, Driver driver) {
  if (auto named = choices.workaroundChanges.find(workaround); named != choices.workaroundChanges.end())
    return named->second;
  return choices.workarounds == WorkaroundSet::Auto ? isNeeded(workaround, driver)
                                                    : choices.workarounds == WorkaroundSet::All;
}

std::string driversOf(Workaround workaround) {
  std::vector<std::string> names;
  for (const FaultyDriver &faulty : infoOf(workaround).drivers) {
    Version version = faulty.mended.value_or(faulty.seen);
    names.push_back(
        cat(nameOf(faulty.id), faulty.mended ? " before " : " ", version.major, ".", version.minor));
  }
  return join(names, " or ");
}

} // namespace texel
