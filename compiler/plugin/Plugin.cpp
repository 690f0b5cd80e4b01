// The entry points that `mlir-opt --load-dialect-plugin` and `--load-pass-plugin` look for.
#include "compiler/frontend/Entry.h"
#include "compiler/frontend/FileTarget.h"
#include "compiler/frontend/Parse.h"
#include "compiler/passes/Pipeline.h"
#include "compiler/target/Targets.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Support/MemoryBuffer.h"

namespace texel {
namespace {

/// The parser drops the names of values, but an argument's place in its file is that of its name.
void recoverNames(FunctionOpInterface kernel) {
  SourceLocation start = locate(kernel.getLoc());
  auto file = llvm::MemoryBuffer::getFile(start.file);
  std::vector<std::string_view> lines = texel::split(file ? (*file)->getBuffer() : "", '\n');
  for (unsigned i = 0; i < kernel.getArgumentTypes().size(); ++i) {
    SourceLocation place = locate(kernel.getArgument(i).getLoc());
    if (place.file != start.file || place.line == 0 || place.line > lines.size() ||
        kernel.getArgAttr(i, attr::kName))
      continue;
    StringRef text = StringRef(lines[place.line - 1]).substr(place.column - 1);
    if (text.consume_front("%"))
      kernel.setArgAttr(i, attr::kName, StringAttr::get(kernel.getContext(), text.take_until([](char c) {
                          return c == ':' || c == ' ';
                        })));
  }
}

/// One pass of the pipeline, or all of it. Its options are the choices: `{target=vulkan1.0 mode=src=read}`.
class TexelPass : public OperationPass<ModuleOp> {
public:
  explicit TexelPass(const PassInfo *info)
      : OperationPass(TypeID::getFromOpaquePointer(info ? static_cast<const void *>(info) : &kWhole)),
        info_(info), argument_(cat("texel-", info ? info->name : "to-spirv")) {}

  StringRef getName() const override { return argument_; }
  StringRef getArgument() const override { return argument_; }
  StringRef getDescription() const override {
    return info_ ? info_->summary : "Lower a kernel to a spirv.module";
  }
  void getDependentDialects(DialectRegistry &registry) const override { registerDialects(registry); }
  std::unique_ptr<Pass> clonePass() const override {
    auto copy = std::make_unique<TexelPass>(info_);
    copy->choices_ = choices_;
    return copy;
  }

  LogicalResult initializeOptions(StringRef options,
                                  function_ref<LogicalResult(const Twine &)> fail) override {
    std::string flags;
    for (StringRef option : llvm::split(options, ' '))
      if (!option.empty())
        flags += cat(" --", option.ends_with("=true") ? option.drop_back(5) : option);
    try {
      choices_ = parseChoices(flags);
      return success();
    } catch (const Error &error) {
      return fail(error.what());
    }
  }

  void runOnOperation() override {
    try {
      if (failed(lower()))
        signalPassFailure();
    } catch (const Error &error) {
      getOperation().emitError(error.what());
      signalPassFailure();
    }
  }

private:
  static constexpr uint64_t kWhole = 0;

  LogicalResult lower() {
    ModuleOp module = getOperation();
    FailureOr<FunctionOpInterface> entry = selectEntry(module, choices_.kernel);
    if (failed(entry))
      return failure();
    Target target = choices_.target.empty() ? targetOfFile(*entry).value_or(targetNamed("desktop"))
                                            : targetNamed(choices_.target);
    Lowering lowering{choices_, withCapabilities(target, choices_.capabilities)};
    if (!info_ || info_ == pipeline().data()) {
      recoverNames(*entry);
      FailureOr<Signature> signature = signatureOf(*entry, choices_.formats);
      if (failed(signature))
        return failure();
      if (signature->isPipeline)
        return entry->emitError(
            "this is host code, which `texel` runs but a pass cannot lower; name one of its kernels");
      module.getBodyRegion().takeBody(extractKernel(*entry, *signature)->getBodyRegion());
      module->setDiscardableAttrs(ArrayRef<NamedAttribute>());
      entry = FunctionOpInterface(kernelIn(module));
    }
    auto kernel = dyn_cast<func::FuncOp>(**entry);
    if (!kernel)
      return entry->emitError("run texel-describe first, which turns a gpu.func into a func.func");
    if (!info_)
      return lowerKernel(module, lowering, [](const PassInfo &) { return success(); });
    return runPass(*info_, kernel, lowering);
  }

  const PassInfo *info_;
  std::string argument_;
  Choices choices_;
};

void registerPasses() {
  registerPass([] { return std::make_unique<TexelPass>(nullptr); });
  std::set<std::string_view> registered;
  for (const PassInfo &info : pipeline())
    if (registered.insert(info.name).second)
      registerPass([&info] { return std::make_unique<TexelPass>(&info); });
}

} // namespace
} // namespace texel

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Texel", TEXEL_VERSION,
          [](mlir::DialectRegistry *registry) { registry->insert<texel::TexelDialect>(); }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Texel", TEXEL_VERSION, texel::registerPasses};
}
