#include "viewer/gpu/Transfer.h"

#include <bit>

namespace texel::gpu {
namespace {

constexpr uint64_t kStagingBytes = 16U << 20U;
constexpr auto kSourceLayout = vk::ImageLayout::eTransferSrcOptimal;
constexpr auto kTargetLayout = vk::ImageLayout::eTransferDstOptimal;

enum class Direction : uint8_t { IntoForm, OutOfForm };

/// A run of the host's bytes, and the part of an image that they are.
struct Piece {
  uint64_t offset = 0;
  uint64_t bytes = 0;
  vk::BufferImageCopy region;
};

void addLevelPieces(const Layout &layout, Form form, uint32_t level, uint64_t maxBytes,
                    std::vector<Piece> &pieces) {
  const FormatInfo &format = infoOf(layout.format);
  uint32_t side = format.compressed ? 4 : 1;
  auto [width, height, depth] = extentOf(levelShape(layout.shape, layout.kind, level));
  if (form == Form::Image1D)
    depth *= std::exchange(height, 1);
  uint32_t rows = (height + side - 1) / side;
  uint64_t rowBytes = uint64_t{(width + side - 1) / side} * format.bytes;
  auto rowsAtOnce = static_cast<uint32_t>(std::clamp<uint64_t>(maxBytes / rowBytes, 1, rows));
  auto slicesAtOnce = static_cast<uint32_t>(std::clamp<uint64_t>(maxBytes / (rowBytes * rows), 1, depth));

  uint64_t offset = levelOffset(layout.format, layout.shape, layout.kind, level);
  auto aspect = format.depth ? vk::ImageAspectFlagBits::eDepth : vk::ImageAspectFlagBits::eColor;
  for (uint32_t z = 0; z < depth; z += slicesAtOnce) {
    uint32_t slices = std::min(slicesAtOnce, depth - z);
    for (uint32_t row = 0; row < rows; row += rowsAtOnce) {
      uint32_t count = std::min(rowsAtOnce, rows - row);
      vk::BufferImageCopy region{.imageSubresource = {aspect, level, z, slices},
                                 .imageOffset = {0, static_cast<int32_t>(row * side), 0},
                                 .imageExtent = {width, std::min(count * side, height - (row * side)), 1}};
      if (form == Form::Image3D) {
        region.imageSubresource = {aspect, level, 0, 1};
        region.imageOffset.z = static_cast<int32_t>(z);
        region.imageExtent.depth = slices;
      }
      pieces.push_back({offset, rowBytes * count * slices, region});
      offset += pieces.back().bytes;
    }
  }
}

std::vector<Piece> piecesOf(const Layout &layout, Form form, uint64_t maxBytes) {
  std::vector<Piece> pieces;
  uint64_t bytes = layout.bytes();
  if (form == Form::Buffer)
    for (uint64_t offset = 0; offset < bytes; offset += maxBytes)
      pieces.push_back({offset, std::min(maxBytes, bytes - offset)});
  else if (bytes != 0)
    for (uint32_t level = 0; level < layout.levels; ++level)
      addLevelPieces(layout, form, level, maxBytes, pieces);
  return pieces;
}

/// Copies between a piece of a form and `other`, from `offset` on.
void copyPiece(Commands &commands, Storage &storage, Form form, const Piece &piece,
               const std::shared_ptr<Buffer> &other, uint64_t offset, Direction direction) {
  bool into = direction == Direction::IntoForm;
  if (form == Form::Buffer) {
    if (into)
      copyBytes(commands, other, offset, storage.buffer(), piece.offset, piece.bytes);
    else
      copyBytes(commands, storage.buffer(), piece.offset, other, offset, piece.bytes);
    return;
  }
  if (infoOf(storage.layout().format).depth && offset % 4 != 0) {
    // Vulkan copies depth only at offsets that are multiples of 4.
    std::shared_ptr<Buffer> aligned = commands.context().makeBuffer(piece.bytes, MemoryUse::Device, "a copy");
    if (into)
      copyBytes(commands, other, offset, aligned, 0, piece.bytes);
    copyPiece(commands, storage, form, piece, aligned, 0, direction);
    if (!into)
      copyBytes(commands, aligned, 0, other, offset, piece.bytes);
    return;
  }
  const std::shared_ptr<DeviceImage> &image = storage.image(form);
  vk::BufferImageCopy region = piece.region;
  region.bufferOffset = offset;
  if (into)
    commands.with({{.buffer = other}, {.image = image, .writes = true, .layout = kTargetLayout}})
        .copyBufferToImage(*other->handle, image->handle(), kTargetLayout, region);
  else
    commands.with({{.buffer = other, .writes = true}, {.image = image, .layout = kSourceLayout}})
        .copyImageToBuffer(image->handle(), kSourceLayout, *other->handle, region);
}

void copySamples(Commands &commands, Storage &storage, Direction direction) {
  using enum vk::Format;
  constexpr std::array kUnsignedOfSize = {eR8Uint, eR16Uint, eR32Uint, eR32G32Uint, eR32G32B32A32Uint};
  constexpr uint32_t kWorkgroup = 64;
  bool into = direction == Direction::IntoForm;
  auto [width, height, samples] = extentOf(storage.layout().shape);
  uint32_t texelBytes = infoOf(storage.layout().format).bytes;
  std::array fields = {width, height, samples, texelBytes};

  BindingKind kind = into ? BindingKind::StorageImage : BindingKind::CombinedImageSampler;

  const std::shared_ptr<DeviceImage> &image = storage.image(Form::Multisample);
  vk::ImageView view =
      image->view(vk::ImageViewType::e2D, kUnsignedOfSize[std::countr_zero(texelBytes)], false);
  uint32_t workgroups = std::min((width * height * samples / kWorkgroup) + 1,
                                 commands.context().hardware().target.limits.workgroupCount[0]);
  commands.dispatch(commands.context().pipelines().builtIn(into ? "fill_samples" : "read_samples",
                                                           {kind, BindingKind::StorageBuffer}, sizeof fields),
                    {{kind, {.image = image, .writes = into}, view, commands.context().sampler({}, true)},
                     {BindingKind::StorageBuffer, {.buffer = storage.buffer(), .writes = !into}}},
                    std::as_bytes(std::span(fields)), {workgroups, 1, 1});
}

/// Copies between an image form and the buffer form.
void convert(Commands &commands, Storage &storage, Form form, Direction direction) {
  if (form == Form::Multisample)
    return copySamples(commands, storage, direction);
  for (const Piece &piece : piecesOf(storage.layout(), form, INT64_MAX))
    copyPiece(commands, storage, form, piece, storage.buffer(), piece.offset, direction);
}

void clear(Commands &commands, Storage &storage, Form form) {
  if (form == Form::Buffer)
    return fill(commands, storage.buffer(), 0);
  const FormatInfo &format = infoOf(storage.layout().format);
  if (format.compressed || form == Form::Multisample) {
    clear(commands, storage, Form::Buffer);
    return convert(commands, storage, form, Direction::IntoForm);
  }
  const std::shared_ptr<DeviceImage> &image = storage.image(form);
  const vk::raii::CommandBuffer &buffer =
      commands.with({{.image = image, .writes = true, .layout = kTargetLayout}});
  if (format.depth)
    buffer.clearDepthStencilImage(image->handle(), kTargetLayout, {}, image->everything());
  else
    buffer.clearColorImage(image->handle(), kTargetLayout, vk::ClearColorValue{}, image->everything());
}

/// Records what makes `form` current, and marks nothing.
void bringUpToDate(Commands &commands, Storage &storage, Form form) {
  std::optional<Form> source = storage.currentForm();
  if (!source || storage.layout().bytes() == 0)
    return clear(commands, storage, form);
  if (*source != Form::Buffer)
    convert(commands, storage, *source, Direction::OutOfForm);
  if (form != Form::Buffer)
    convert(commands, storage, form, Direction::IntoForm);
}

/// Moves as many pieces at a time as the staging buffer holds. `visit` gets each piece and its staged
/// bytes: before the copy into the form, or after the copy out of it.
void stream(Storage &storage, Form form, Direction direction, const Watch &watch,
            const std::function<void(const Piece &, std::byte *)> &visit) {
  auto padded = [](uint64_t bytes) { return (bytes + 15) / 16 * 16; };
  bool into = direction == Direction::IntoForm;
  std::vector<Piece> pieces = piecesOf(storage.layout(), form, kStagingBytes);
  uint64_t total = 0;
  for (const Piece &piece : pieces)
    total += padded(piece.bytes);
  std::shared_ptr<Buffer> staging = storage.context()->makeBuffer(
      std::min(total, kStagingBytes), into ? MemoryUse::Upload : MemoryUse::Download, "a transfer");

  Commands commands(storage.context(), watch);
  for (size_t next = 0; next < pieces.size();) {
    std::vector<std::pair<const Piece *, uint64_t>> batch;
    for (uint64_t used = 0; next < pieces.size() && used + pieces[next].bytes <= staging->bytes; ++next) {
      batch.emplace_back(&pieces[next], used);
      copyPiece(commands, storage, form, pieces[next], staging, used, direction);
      used += padded(pieces[next].bytes);
    }
    if (!into)
      commands.flush();
    for (auto [piece, offset] : batch)
      visit(*piece, staging->mapped + offset);
    commands.flush();
  }
}

} // namespace

std::span<const std::byte> bytesOf(const Contents &contents) {
  return std::visit([](const auto &held) { return std::span<const std::byte>(held.bytes); }, contents);
}

void upload(Storage &storage, Form form, std::span<const std::byte> bytes, const Watch &watch) {
  if (bytes.empty())
    return;
  // An image that is refused is refused before any transfer.
  if (form != Form::Buffer)
    storage.image(form);
  Form staged = form == Form::Multisample ? Form::Buffer : form;
  stream(storage, staged, Direction::IntoForm, watch,
         [&](const Piece &piece, std::byte *to) { std::memcpy(to, &bytes[piece.offset], piece.bytes); });
  storage.markWritten(staged);
}

Contents download(Storage &storage, const Watch &watch) {
  std::unique_lock lock(storage.mutex);
  if (storage.currentForm() == Form::Multisample)
    settle(storage, Form::Buffer, watch);
  std::optional<Form> form = storage.currentForm();
  lock.unlock();
  Contents contents = zeroContents(storage.layout());
  Bytes &bytes = std::visit([](auto &held) -> Bytes & { return held.bytes; }, contents);
  if (form)
    stream(storage, *form, Direction::OutOfForm, watch, [&](const Piece &piece, std::byte *from) {
      std::memcpy(&bytes[piece.offset], from, piece.bytes);
    });
  return contents;
}

void settle(Storage &storage, Form form, const Watch &watch) {
  std::scoped_lock lock(storage.mutex);
  if (storage.isCurrent(form))
    return;
  Commands commands(storage.context(), watch);
  bringUpToDate(commands, storage, form);
  commands.flush();
  storage.markCopied(form);
}

std::shared_ptr<Storage> decodedOf(Storage &storage, Form form, const Watch &watch) {
  std::scoped_lock lock(storage.mutex);
  if (!storage.decoded) {
    Contents texels =
        convertImage(std::get<Image>(download(storage, watch)), infoOf(storage.layout().format).decoded);
    auto decoded = std::make_shared<Storage>(storage.context(), layoutOf(texels), storage.name());
    upload(*decoded, form, std::get<Image>(texels).bytes, watch);
    storage.decoded = decoded;
  }
  settle(*storage.decoded, form, watch);
  return storage.decoded;
}

void prepareForDisplay(Storage &storage, const Watch &watch) {
  std::scoped_lock lock(storage.mutex);
  if (storage.shown)
    return;
  const Layout &layout = storage.layout();
  Form form = naturalForm(layout);
  if (form != Form::Buffer && !storage.obstacle(form).empty()) {
    if (infoOf(layout.format).compressed) {
      std::shared_ptr<Storage> decoded = decodedOf(storage, Form::Buffer, watch);
      prepareForDisplay(*decoded, watch);
      storage.shown = decoded->shown;
      return;
    }
    form = Form::Buffer;
  }
  settle(storage, form, watch);
  if (form == Form::Buffer) {
    storage.shown = {.format = layout.format, .buffer = storage.buffer()};
    return;
  }
  using enum vk::ImageViewType;
  vk::ImageViewType type = form == Form::Image1D   ? e1DArray
                           : form == Form::Image2D ? e2DArray
                           : form == Form::Image3D ? e3D
                                                   : e2D;
  DeviceImage &image = *storage.image(form);
  storage.shown = {layout.format, image.handle(), image.view(type, image.info().format, true), type};
}

void copyBytes(Commands &commands, const std::shared_ptr<Buffer> &from, uint64_t fromOffset,
               const std::shared_ptr<Buffer> &to, uint64_t toOffset, uint64_t bytes) {
  commands.with({{.buffer = from}, {.buffer = to, .writes = true}})
      .copyBuffer(*from->handle, *to->handle, vk::BufferCopy{fromOffset, toOffset, bytes});
}

void fill(Commands &commands, const std::shared_ptr<Buffer> &buffer, uint32_t word) {
  commands.with({{.buffer = buffer, .writes = true}}).fillBuffer(*buffer->handle, 0, buffer->bytes, word);
}

void update(Commands &commands, const std::shared_ptr<Buffer> &buffer, std::span<const std::byte> bytes) {
  constexpr size_t kLargestUpdate = 65536;
  for (size_t at = 0; at < bytes.size(); at += kLargestUpdate)
    commands.with({{.buffer = buffer, .writes = true}})
        .updateBuffer<std::byte>(
            *buffer->handle, at,
            {static_cast<uint32_t>(std::min(kLargestUpdate, bytes.size() - at)), &bytes[at]});
}

void refresh(Commands &commands, Storage &storage, Form form) {
  if (storage.isCurrent(form))
    return;
  bringUpToDate(commands, storage, form);
  storage.markCopied(form);
}

void copy(Commands &commands, Storage &from, Storage &to, Form form) {
  uint64_t bytes = std::min(from.layout().bytes(), to.layout().bytes());
  if (bytes == 0)
    return;
  if (form == Form::Buffer) {
    copyBytes(commands, from.buffer(), 0, to.buffer(), 0, bytes);
  } else {
    const std::shared_ptr<DeviceImage> &source = from.image(form), &target = to.image(form);
    std::vector<vk::ImageCopy> regions;
    for (const Piece &piece : piecesOf(from.layout(), form, INT64_MAX))
      if (const vk::BufferImageCopy &level = piece.region;
          level.imageSubresource.mipLevel < to.layout().levels)
        regions.push_back({level.imageSubresource, {}, level.imageSubresource, {}, level.imageExtent});
    commands
        .with({{.image = source, .layout = kSourceLayout},
               {.image = target, .writes = true, .layout = kTargetLayout}})
        .copyImage(source->handle(), kSourceLayout, target->handle(), kTargetLayout, regions);
  }
  to.markWritten(form);
}

void copyLevel(Commands &commands, HeldLevel from, HeldLevel to) {
  if (from.storage.layout().bytes() == 0)
    return;
  auto pieceOf = [](HeldLevel held) {
    std::vector<Piece> pieces;
    const Layout &layout = held.storage.layout();
    addLevelPieces(layout, held.form == Form::Buffer ? naturalForm(layout) : held.form, held.level, INT64_MAX,
                   pieces);
    return pieces.front();
  };
  Piece source = pieceOf(from), target = pieceOf(to);
  if (from.form == Form::Buffer) {
    copyPiece(commands, to.storage, to.form, target, from.storage.buffer(), source.offset,
              Direction::IntoForm);
  } else if (to.form == Form::Buffer) {
    copyPiece(commands, from.storage, from.form, source, to.storage.buffer(), target.offset,
              Direction::OutOfForm);
  } else {
    const std::shared_ptr<DeviceImage> &read = from.storage.image(from.form),
                                       &written = to.storage.image(to.form);
    commands
        .with({{.image = read, .layout = kSourceLayout},
               {.image = written, .writes = true, .layout = kTargetLayout}})
        .copyImage(read->handle(), kSourceLayout, written->handle(), kTargetLayout,
                   vk::ImageCopy{source.region.imageSubresource,
                                 {},
                                 target.region.imageSubresource,
                                 {},
                                 source.region.imageExtent});
  }
  to.storage.markWritten(to.form);
}

} // namespace texel::gpu
