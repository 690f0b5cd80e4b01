// texel-choose-modes: see Passes.td.
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Indirect.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/images/Images.h"
#include "compiler/passes/images/Passes.h"
#include "compiler/passes/schedule/CostModel.h"

namespace texel {
namespace {

/// The first operation that uses an image in each way.
struct Usage {
  Operation *write = nullptr;
  Operation *atomic = nullptr;
  Operation *levels = nullptr;
};

DenseMap<Value, Usage> findUsage(func::FuncOp kernel) {
  DenseMap<Value, Usage> usage;
  kernel.walk([&](Operation *op) {
    for (Value operand : op->getOperands()) {
      BlockArgument image = isa<MemRefType>(operand.getType()) ? imageBehind(operand) : nullptr;
      if (!image)
        continue;
      Usage &found = usage[image];
      if (!found.write && (isAtomic(op) || hasEffect<MemoryEffects::Write>(op, operand)))
        found.write = op;
      if (!found.atomic && isAtomic(op))
        found.atomic = op;
      if (!found.levels && usesLevels(op))
        found.levels = op;
    }
  });
  return usage;
}

/// Why the target cannot do something, in the terms of `Lowering::emulate`.
struct Obstacle {
  std::string what;
  std::string missing;
  std::string text() const { return cat(what, " needs ", missing); }
};

/// The descriptors that earlier images and the buffers have taken.
using Taken = std::map<ImageMode, uint32_t>;

class ModeChooser {
public:
  ModeChooser(BlockArgument image, Usage usage, Taken &taken, Lowering &lowering)
      : image_(image), usage_(usage), taken_(taken), lowering_(lowering), target_(lowering.target),
        format_(formatOf(image)), kind_(imageOf(image).getKind()), shape_(lowering.knownShape(image)),
        name_(cat("'", argumentName(image), "'")) {}

  LogicalResult run() {
    decision_.argument = image_.getArgNumber();
    if (failed(checkAtomics()))
      return failure();
    for (ImageMode mode : {ImageMode::Fetch, ImageMode::Read, ImageMode::Buffer})
      if (std::string why = whyIllegal(mode); !why.empty())
        decision_.illegal[mode] = why;
    if (failed(decide()))
      return failure();
    Format bound = format_.format;
    if (decision_.mode == ImageMode::Buffer || !target_.featuresOf(bound).sampled)
      bound = format_.decoded;
    ImageAttr old = imageOf(image_);
    kernelOf(image_).setArgAttr(
        image_.getArgNumber(), attr::kImage,
        ImageAttr::get(old.getContext(), decision_.mode, bound, old.getEdge(), kind_, old.getFilter()));
    ++taken_[decision_.mode];
    lowering_.note(NoteTopic::Mode, image_.getLoc(),
                   cat(name_, " is in ", decision_.mode, " mode: ", decision_.reason));
    lowering_.kernel.images.push_back(decision_);
    noteChangesForEngine();
    return success();
  }

private:
  std::optional<ImageMode> boundFor() const {
    auto name = kernelOf(image_).getArgAttrOfType<StringAttr>(image_.getArgNumber(), attr::kBoundFor);
    return name ? fromName<ImageMode>(name.getValue()) : std::nullopt;
  }

  void noteChangesForEngine() {
    std::optional<ImageMode> own = boundFor();
    if (!own)
      return;
    auto note = [&](const std::string &message) {
      lowering_.note(NoteTopic::Binding, image_.getLoc(), name_ + message);
    };
    auto descriptorOf = [](ImageMode mode) {
      return mode == ImageMode::Fetch  ? "a sampled image"
             : mode == ImageMode::Read ? "a storage image"
                                       : "a storage buffer";
    };
    if (decision_.mode != own)
      note(cat(" needs another descriptor than the shader: ", descriptorOf(decision_.mode), ", not ",
               descriptorOf(*own),
               decision_.illegal.contains(*own) || obstacle(*own)
                   ? ""
                   : cat("; --mode ", argumentName(image_), "=", *own, " keeps the shader's")));
    else if (own == ImageMode::Read && (kind_ == ImageKind::Cube || kind_ == ImageKind::CubeArray))
      note(" needs another view than the shader: a 2D array of its faces");
    bool isStated = viewOf(cast<MemRefType>(image_.getType())).getFormat() ||
                    llvm::any_of(lowering_.choices.formats,
                                 [&](const auto &given) { return isNamed(given.first, image_); });
    if (!isStated && decision_.mode != ImageMode::Fetch)
      note(cat(" has no format in the shader, so this code is for ", format_.format, "; --format ",
               argumentName(image_), "=F names the one that is bound"));
  }

  LogicalResult checkAtomics() const {
    if (!usage_.atomic || (format_.bytes == 4 && format_.channels == 1 && !format_.depth &&
                           usage_.atomic->getResult(0).getType().getIntOrFloatBitWidth() == 32))
      return success();
    return emitError(usage_.atomic->getLoc())
           << "an image atomic needs a 32-bit scalar in the format r32i, r32ui or r32f, but " << name_
           << " is " << nameOf(format_.format) << "; change its element and format, or make it a buffer";
  }

  std::optional<Obstacle> sizeObstacle() const {
    if (!shape_)
      return std::nullopt;
    const Limits &limits = target_.limits;
    ViewType view = viewTypeOf(image_, true);
    uint32_t side = view == ViewType::D1 || view == ViewType::D1Array       ? limits.image1D
                    : view == ViewType::D3                                  ? limits.image3D
                    : view == ViewType::Cube || view == ViewType::CubeArray ? limits.imageCube
                                                                            : limits.image2D;
    for (auto [axis, extent] : llvm::enumerate(*shape_)) {
      bool layers = axis == 0 && kind_ != ImageKind::Plain;
      if (uint32_t limit = layers ? limits.imageLayers : side; extent > limit)
        return Obstacle{cat("an image of ", extent, layers ? " layers" : " texels on a side"),
                        cat("a limit over ", limit)};
    }
    return std::nullopt;
  }

  std::optional<Obstacle> kindObstacle(ImageMode mode, FormatFeatures features) const {
    ViewType view = viewTypeOf(image_, false);
    Capability line = mode == ImageMode::Fetch ? Capability::Sampled1D : Capability::Image1D;
    if ((view == ViewType::D1 || view == ViewType::D1Array) && !target_.has(line))
      return Obstacle{"a 1D image", std::string(nameOf(line))};
    // Vulkan promises depth and compressed formats for 2D images alone.
    bool flat = view == ViewType::D2 || view == ViewType::D2Array;
    if (!flat && (format_.depth || (format_.compressed && target_.featuresOf(format_.format).sampled)))
      return Obstacle{cat("a 1D or 3D image in ", format_.format), "more than Vulkan guarantees"};
    if (kind_ != ImageKind::Multisample)
      return std::nullopt;
    if (mode == ImageMode::Read && !target_.has(Capability::StorageImageMultisample))
      return Obstacle{"a multisampled storage image", "StorageImageMultisample"};
    int64_t samples = shape_ ? shape_->front() : 4;
    if (samples < 2 || !llvm::isPowerOf2_64(samples) || (features.sampleCounts & samples) == 0)
      return Obstacle{cat("an image of ", samples, " samples in ", format_.format),
                      "support for that sample count"};
    return std::nullopt;
  }

  /// What keeps the target from using the image in a hardware mode.
  std::optional<Obstacle> obstacle(ImageMode mode) const {
    FormatFeatures features = target_.featuresOf(format_.format);
    std::string what =
        cat(mode == ImageMode::Fetch ? "a sampled" : "a storage", " image in ", format_.format);
    if (mode == ImageMode::Fetch) {
      features = features.sampled ? features : target_.featuresOf(format_.decoded);
      if (!features.sampled)
        return Obstacle{what, "the format feature SAMPLED_IMAGE"};
    } else {
      if (format_.spirv != 0 && format_.extended && !target_.has(Capability::StorageImageExtendedFormats))
        return Obstacle{what, "StorageImageExtendedFormats"};
      if (format_.spirv == 0 || !features.storage)
        return Obstacle{what, "the format feature STORAGE_IMAGE"};
      if (usage_.atomic && (!features.atomic || !format_.isInteger()))
        return Obstacle{cat("an atomic on ", what), "the format feature STORAGE_IMAGE_ATOMIC"};
      if (usage_.levels)
        return Obstacle{"a choice of mip level", "storage images that show more than one level"};
    }
    uint32_t limit = mode == ImageMode::Fetch ? target_.limits.sampledImages : target_.limits.storageImages;
    if (taken_[mode] >= limit)
      return Obstacle{cat("one more image in ", mode, " mode"),
                      cat("over ", limit, " descriptors of that type")};
    std::optional<Obstacle> found = kindObstacle(mode, features);
    return found ? found : sizeObstacle();
  }

  /// Empty if a buffer can hold the image.
  std::string whyNoBuffer() const {
    if (taken_[ImageMode::Buffer] >= target_.limits.storageBuffers)
      return cat("the target binds only ", target_.limits.storageBuffers, " storage buffers");
    if (!shape_)
      return {};
    size_t bytes =
        levelOffset(format_.decoded, *shape_, kind_, usage_.levels ? fullLevelCount(*shape_, kind_) : 1);
    if (bytes <= target_.limits.storageBufferBytes)
      return {};
    return cat("its ", bytes, " bytes are over the target's ", target_.limits.storageBufferBytes,
               " for a storage buffer");
  }

  std::string whyIllegal(ImageMode mode) const {
    if (mode == ImageMode::Buffer)
      return whyNoBuffer();
    if (mode == ImageMode::Fetch && usage_.write)
      return "the kernel writes it, and a sampled image cannot be written";
    std::optional<Obstacle> found = obstacle(mode);
    if (!found)
      return {};
    if (lowering_.choices.unsupported == Unsupported::Error)
      return found->text();
    std::string why = whyNoBuffer();
    return why.empty() ? why : cat(found->text(), ", and no buffer can stand in: ", why);
  }

  LogicalResult decide() {
    const Choices &choices = lowering_.choices;
    std::optional<ImageMode> named;
    size_t best = 0;
    for (const auto &[key, mode] : choices.modes) {
      // KERNEL.NAME beats NAME.
      size_t precision = StringRef(key).contains('.') ? 2 : 1;
      if (precision > best && isNamed(key, image_)) {
        named = mode;
        best = precision;
      }
    }
    if (named)
      return take(*named, "--mode names it");
    if (choices.mode && suitsAll(*choices.mode))
      return take(*choices.mode, cat("--mode ", *choices.mode));
    ImageMode written = viewOf(cast<MemRefType>(image_.getType())).getMode();
    return take(written, "its type asks for it");
  }

  /// Whether a flag for all images reaches this one: the mode must suit it on some target, and have a way
  /// here.
  bool suitsAll(ImageMode mode) const {
    if (mode == ImageMode::Fetch && usage_.write)
      return false;
    if (mode == ImageMode::Read && (format_.spirv == 0 || usage_.levels))
      return false;
    if (mode == ImageMode::Auto || (mode != ImageMode::Buffer && !obstacle(mode)))
      return true;
    return whyNoBuffer().empty();
  }

  LogicalResult take(ImageMode mode, const std::string &reason) {
    if (mode == ImageMode::Auto)
      return takeBest();
    if (mode == ImageMode::Fetch && usage_.write)
      return emitError(usage_.write->getLoc())
             << "this writes " << name_
             << ", so it cannot be in fetch mode: a sampled image is read-only; use mode "
             << "read, buffer or auto";
    decision_.mode = mode;
    decision_.reason = reason;
    std::optional<Obstacle> found = mode == ImageMode::Buffer ? std::nullopt : obstacle(mode);
    if (found) {
      decision_.mode = ImageMode::Buffer;
      decision_.reason = found->text();
    }
    if (std::string why = whyNoBuffer(); decision_.mode == ImageMode::Buffer && !why.empty())
      return emitError(image_.getLoc())
             << name_ << " cannot be in " << nameOf(mode) << " mode: " << whyIllegal(mode)
             << "; choose another mode or target, or a smaller image";
    if (found)
      return lowering_.emulate(image_.getLoc(), cat(found->what, " (", name_, ")"), found->missing,
                               "it is a storage buffer, converted in the kernel");
    if (mode == ImageMode::Fetch && !target_.featuresOf(format_.format).sampled)
      return lowering_.emulate(image_.getLoc(), cat("a sampled image in ", format_.format, " (", name_, ")"),
                               "textureCompressionBC",
                               cat("it is decoded to ", format_.decoded, " beforehand"));
    return success();
  }

  LogicalResult takeBest() {
    auto native = [&](ImageMode mode) {
      if (mode == ImageMode::Buffer)
        return shape_ && whyNoBuffer().empty();
      return !(mode == ImageMode::Fetch && usage_.write) && !obstacle(mode);
    };
    ImageMode preferred = preferredMode(image_, lowering_);
    ImageMode usual = usage_.write ? ImageMode::Read : ImageMode::Fetch;
    if (preferred != usual && preferred != ImageMode::Auto && native(preferred))
      return take(preferred, "it should be the fastest on this target");
    if (std::optional<ImageMode> own = boundFor(); own && native(*own))
      return take(*own, "the shader has it so");
    if (native(usual))
      return take(usual, usage_.write ? "the kernel writes it"
                                      : "the kernel only reads it, so the texture cache can serve it");
    if (native(ImageMode::Read))
      return take(ImageMode::Read, obstacle(ImageMode::Fetch)->text());
    return take(usual, {});
  }

  BlockArgument image_;
  Usage usage_;
  Taken &taken_;
  Lowering &lowering_;
  const Target &target_;
  const FormatInfo &format_;
  ImageKind kind_;
  std::optional<Shape> shape_;
  std::string name_;
  ImageDecision decision_;
};

} // namespace

LogicalResult chooseModes(func::FuncOp kernel, Lowering &lowering) {
  DenseMap<Value, Usage> usage = findUsage(kernel);
  SmallVector<BlockArgument> images;
  Taken taken;
  for (BlockArgument argument : kernel.getArguments()) {
    auto type = dyn_cast<MemRefType>(argument.getType());
    if (imageOf(argument))
      images.push_back(argument);
    else if (type && spaceOf(type) != Space::Uniform &&
             (!argument.use_empty() || hasAttribute(argument, attr::kLaunchSize)))
      ++taken[ImageMode::Buffer];
  }
  // Written images have the fewest modes, so they take their descriptors first.
  for (bool written : {true, false})
    for (BlockArgument image : images)
      if ((usage.lookup(image).write != nullptr) == written &&
          failed(ModeChooser(image, usage.lookup(image), taken, lowering).run()))
        return failure();
  llvm::sort(lowering.kernel.images,
             [](const ImageDecision &a, const ImageDecision &b) { return a.argument < b.argument; });
  return success();
}

} // namespace texel
