// OpenEXR, through its own library. The picture is the data window of the first part.
#include "viewer/image/formats/Formats.h"

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfVersion.h>

#include <algorithm>
#include <set>

namespace texel {
namespace {

class MemoryInput : public Imf::IStream {
public:
  explicit MemoryInput(const InputFile &file) : IStream(file.name.c_str()), bytes_(file.bytes) {}

  bool read(char to[], int count) override {
    if (count < 0 || position_ > bytes_.size() || static_cast<size_t>(count) > bytes_.size() - position_)
      throw Iex::InputExc("The file is truncated.");
    position_ += bytes_.copy(to, count, position_);
    return position_ < bytes_.size();
  }
  uint64_t tellg() override { return position_; }
  void seekg(uint64_t position) override { position_ = position; }

private:
  std::string_view bytes_;
  uint64_t position_ = 0;
};

/// The library goes back to fill in its table of offsets, which a pipe would not allow.
class MemoryOutput : public Imf::OStream {
public:
  MemoryOutput() : OStream("memory") {}

  void write(const char from[], int count) override {
    bytes_.replace(position_, count, from, count);
    position_ += count;
  }
  uint64_t tellp() override { return position_; }
  void seekp(uint64_t position) override { position_ = position; }
  std::string_view bytes() const { return bytes_; }

private:
  std::string bytes_;
  uint64_t position_ = 0;
};

/// The library allocates what an attribute's size says before it reads it.
void checkAttributeSizes(const InputFile &file) {
  for (size_t at = 8; file.littleEndian<uint8_t>(at) != 0;) {
    for (int names = 0; names < 2; ++names)
      at = std::min(file.bytes.find('\0', at), file.bytes.size()) + 1;
    at += 4 + file.slice(at + 4, file.littleEndian<uint32_t>(at)).size();
  }
}

uint64_t bestRatio(Imf::Compression compression) {
  if (compression == Imf::NO_COMPRESSION)
    return 1;
  return compression == Imf::DWAA_COMPRESSION || compression == Imf::DWAB_COMPRESSION ? 1U << 18U : 2048;
}

/// Which of a file's channels make the picture.
struct Selection {
  std::vector<std::string> names;
  bool grey = false;
  std::string note;
};

Selection selectChannels(const InputFile &file, const Imf::ChannelList &channels) {
  auto has = [&](const std::string &name) { return channels.findChannel(name) != nullptr; };
  std::set<std::string> layers = {""};
  for (auto channel = channels.begin(); channel != channels.end(); ++channel) {
    std::string_view name = channel.name();
    layers.emplace(name.substr(0, name.rfind('.') + 1));
  }
  for (const std::string &layer : layers) {
    std::string note = layer.empty() ? "" : cat("its channels ", layer, "* were taken");
    if (has(layer + "R") || has(layer + "G") || has(layer + "B"))
      return {{layer + "R", layer + "G", layer + "B", layer + "A"}, false, note};
    if (has(layer + "Y"))
      return {has(layer + "A") ? std::vector{layer + "Y", layer + "A"} : std::vector{layer + "Y"}, true,
              note};
  }
  if (channels.begin() == channels.end())
    file.damaged("it has no channels");
  return {
      {channels.begin().name()}, true, cat("its channel ", channels.begin().name(), " was taken as grey")};
}

Imf::PixelType pixelTypeOf(const FormatInfo &format) {
  return format.isInteger() ? Imf::UINT : format.bits[0] == 16 ? Imf::HALF : Imf::FLOAT;
}

Format formatFor(const Selection &selection, const Imf::ChannelList &channels) {
  std::set<Imf::PixelType> types;
  for (const std::string &name : selection.names)
    if (const Imf::Channel *channel = channels.findChannel(name))
      types.insert(channel->type);
  bool one = selection.names.size() == 1;
  if (types == std::set{Imf::HALF})
    return one ? Format::R16f : Format::Rgba16f;
  if (types == std::set{Imf::UINT})
    return one ? Format::R32ui : Format::Rgba32ui;
  return one ? Format::R32f : Format::Rgba32f;
}

Imf::Slice sliceOf(const Image &image, size_t channel, const Imath::Box2i &window) {
  const FormatInfo &format = infoOf(image.format);
  return Imf::Slice::Make(pixelTypeOf(format), &image.bytes[channel * format.bits[0] / 8], window,
                          format.bytes, size_t{format.bytes} * image.shape.back(), 1, 1,
                          channel == 3 ? 1 : 0);
}

Image readChannels(const InputFile &file, const Selection &selection, Format format, const Shape &shape) {
  MemoryInput stream(file);
  Imf::InputFile input(stream, 0);
  if (!input.isComplete())
    file.cutShort();
  Imath::Box2i window = input.header().dataWindow();
  Image image = zeroImage(format, ImageKind::Plain, shape);
  bool greyAndAlpha = selection.names.size() == 2;
  Imf::FrameBuffer buffer;
  for (size_t i = 0; i < selection.names.size(); ++i)
    buffer.insert(selection.names[i], sliceOf(image, greyAndAlpha ? 3 * i : i, window));
  input.setFrameBuffer(buffer);
  input.readPixels(window.min.y, window.max.y);
  size_t size = infoOf(format).bits[0] / 8;
  for (size_t at = 0; greyAndAlpha && at < image.bytes.size(); at += 4 * size)
    for (size_t c = 1; c < 3; ++c)
      std::memcpy(&image.bytes[at + (c * size)], &image.bytes[at], size);
  return image;
}

Image readLuminanceAndChroma(const InputFile &file, const Shape &shape) {
  file.checkSize(Format::Rgba16f, ImageKind::Plain, shape);
  MemoryInput stream(file);
  Imf::RgbaInputFile input(stream, 0);
  Imath::Box2i window = input.dataWindow();
  Image image = zeroImage(Format::Rgba16f, ImageKind::Plain, shape);
  input.setFrameBuffer(reinterpret_cast<Imf::Rgba *>(sliceOf(image, 0, window).base), 1, shape[1]);
  input.readPixels(window.min.y, window.max.y);
  return image;
}

LoadedFile decode(const InputFile &file) {
  checkAttributeSizes(file);
  int version = file.littleEndian<int32_t>(4);
  if (Imf::isNonImage(version))
    file.unsupported("deep pixels");
  MemoryInput stream(file);
  stream.seekg(8);
  Imf::Header header;
  header.readFrom(stream, version);
  const Imath::Box2i &window = header.dataWindow();
  Shape shape = {int64_t{window.max.y} - window.min.y + 1, int64_t{window.max.x} - window.min.x + 1};
  Selection selection = selectChannels(file, header.channels());
  Format format = formatFor(selection, header.channels());
  file.checkSize(format, ImageKind::Plain, shape);
  file.checkHolds(elementCount(shape) * 2 / bestRatio(header.compression()));

  bool chroma = selection.grey && header.channels().findChannel("RY");
  LoadedFile loaded{.contents = chroma ? readLuminanceAndChroma(file, shape)
                                       : readChannels(file, selection, format, shape),
                    .grey = selection.grey && !chroma};
  if (!selection.note.empty())
    loaded.notes.push_back(cat("'", file.name, "' has no plain R, G and B; ", selection.note));
  if (Imf::isMultiPart(version))
    loaded.notes.push_back(cat("'", file.name, "' has several parts; the first was taken"));
  return loaded;
}

} // namespace

LoadedFile decodeExr(const InputFile &file) {
  try {
    return decode(file);
  } catch (const Error &) {
    throw;
  } catch (const std::exception &error) {
    file.damaged(error.what());
  }
}

void writeExr(const Sink &sink, const Image &image, uint32_t channels) {
  auto [width, height, depth] = extentOf(image.shape);
  MemoryOutput stream;
  try {
    Imf::Header header(static_cast<int>(width), static_cast<int>(height * depth));
    Imf::FrameBuffer buffer;
    for (uint32_t c = 0; c < channels; ++c) {
      std::string name(1, channels == 1 ? 'Y' : "RGBA"[c]);
      header.channels().insert(name, Imf::Channel(pixelTypeOf(infoOf(image.format))));
      buffer.insert(name, sliceOf(image, c, header.dataWindow()));
    }
    Imf::OutputFile output(stream, header, 0);
    output.setFrameBuffer(buffer);
    output.writePixels(static_cast<int>(height * depth));
  } catch (const Iex::BaseExc &error) {
    throw Error(cat("cannot encode an OpenEXR file: ", error.what(), "; save as .npy instead"));
  }
  sink(stream.bytes());
}

} // namespace texel
