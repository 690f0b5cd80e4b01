// Gives SwiftShader numbers that it turns into infinity and NaN, as it narrows floats with no test of their
// range. Other drivers would saturate those, so portable code cannot have this work-around.
#include "compiler/passes/types/Floats.h"
#include "compiler/passes/workarounds/Workarounds.h"

namespace texel {

Term storableChannels(Term channels, const FormatInfo &format, Lowering &lowering) {
  constexpr double kAsInfinity = 0x1p16;
  constexpr double kAsNan = 0x1.8p16;
  bool small = (format.numeric == Numeric::Float || format.numeric == Numeric::Ufloat) && format.bits[0] < 32;
  if (!small || lowering.target.driver.id != DriverId::SwiftShader ||
      !worksAround(lowering, Workaround::StoredInfinity, channels.formula().getLoc()))
    return channels;
  Term bounded =
      select(abs(channels) > kAsInfinity, copySign(channels.like(kAsInfinity), channels), channels);
  return select(isNan(channels), kAsNan, bounded);
}

} // namespace texel
