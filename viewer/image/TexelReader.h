// Reads many elements of an image or a buffer as numbers.
#pragma once

#include "compiler/core/pixels/Image.h"

namespace texel {

/// How many elements to read at a time: they fit in the fastest cache.
constexpr size_t kTexelBatch = 256;

class TexelReader {
public:
  /// The contents must outlive the reader.
  explicit TexelReader(const Contents &contents, uint32_t level = 0);
  explicit TexelReader(const Image &image, uint32_t level = 0);
  TexelReader(const TexelReader &) = delete;
  TexelReader &operator=(const TexelReader &) = delete;

  size_t size() const { return size_; }
  uint32_t channels() const { return array_ ? array_->element.lanes : format_->channels; }
  bool isInteger() const { return array_ ? !array_->element.isFloat() : format_->isInteger(); }
  /// Up to kTexelBatch elements from `first` on. They last until the next call.
  std::span<Texel> read(size_t first);

private:
  void open(const Image &image, uint32_t level);

  const Array *array_ = nullptr;
  const FormatInfo *format_ = nullptr;
  Image decoded_;
  const std::byte *texels_ = nullptr;
  size_t size_ = 0;
  std::array<Texel, kTexelBatch> batch_{};
};

/// What converting level 0 to an uncompressed format would lose, in the first `channels` channels.
enum class Loss : uint8_t { None, Precision, Range };
Loss lossOf(const Image &image, Format format, uint32_t channels);

} // namespace texel
