// Conversions between a kernel's elements, a format's channels (f32 or i32) and its bits.
#pragma once

#include "compiler/passes/types/Formula.h"

namespace texel {

/// How a store finds the format's nearest value.
enum class StoreRounding : uint8_t {
  /// With any arithmetic that Vulkan allows.
  Exact,
  /// As exact, and shorter, on a driver that is known to fuse multiply-adds.
  Fused,
  /// As the hardware likes.
  Relaxed,
};

/// f32 or i32.
Type channelType(MLIRContext *context, const FormatInfo &format);

/// The first `count` lanes; missing ones are (0, 0, 0, 1).
Term withChannels(Term texel, int64_t count);
Term toElement(Term channels, const FormatInfo &format, Type element);
/// The format's channels, not yet rounded to it.
Term toChannels(Term element, const FormatInfo &format);

/// Channels that the format holds exactly, so that an image store has nothing to round.
Term roundChannels(Term channels, const FormatInfo &format, StoreRounding rounding);

/// What a load gives back of a stored element.
Term quantize(Term element, const FormatInfo &format, StoreRounding rounding);

/// What holds one texel of an uncompressed format in a buffer.
Type texelType(MLIRContext *context, const FormatInfo &format);
Term decodeTexel(Term texel, const FormatInfo &format);
Term encodeTexel(Term channels, const FormatInfo &format, StoreRounding rounding);

/// Replaces a `texel.pack` or a `texel.unpack`.
void lowerPacking(Operation *op, StoreRounding rounding);

} // namespace texel
