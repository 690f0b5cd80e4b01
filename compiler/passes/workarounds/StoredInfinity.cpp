// Gives SwiftShader a number that it rounds to infinity. Other drivers would saturate that, so portable code
// cannot have this work-around.
#include "compiler/passes/types/Floats.h"
#include "compiler/passes/workarounds/Workarounds.h"

namespace texel {

Term storableChannels(Term channels, const FormatInfo &format, Lowering &lowering) {
  constexpr double kPastGreatest = 65536;
  bool small = (format.numeric == Numeric::Float || format.numeric == Numeric::Ufloat) && format.bits[0] < 32;
  if (!small || lowering.target.driver.id != DriverId::SwiftShader ||
      !worksAround(lowering, Workaround::StoredInfinity, channels.formula().getLoc()))
    return channels;
  return select(abs(channels) > kPastGreatest, copySign(channels.like(kPastGreatest), channels), channels);
}

} // namespace texel
