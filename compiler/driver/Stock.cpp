// The kernel is put in upstream's form and given to upstream's passes. Stock MLIR guards no ranges, so
// the workgroup is one invocation unless the source or a flag gives one, and the grid is then exact.
#include "compiler/driver/Stock.h"

#include "compiler/passes/ExtractKernel.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/Pipeline.h"

#include "mlir/Conversion/GPUToSPIRV/GPUToSPIRVPass.h"
#include "mlir/Conversion/IndexToSPIRV/IndexToSPIRV.h"
#include "mlir/Conversion/MathToSPIRV/MathToSPIRVPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Dialect/SPIRV/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace texel {
namespace {

spirv::TargetEnvAttr environmentOf(MLIRContext *context, const Target &target) {
  SmallVector<spirv::Capability> capabilities = {spirv::Capability::Shader};
  for (Capability capability : target.capabilities)
    if (std::optional<spirv::Capability> known =
            spirv::symbolizeCapability(static_cast<uint32_t>(capability)))
      capabilities.push_back(*known);
  using enum spirv::Extension;
  auto triple = spirv::VerCapExtAttr::get(
      static_cast<spirv::Version>(std::min(target.spirv.minor, 3U)), capabilities,
      {SPV_KHR_storage_buffer_storage_class, SPV_KHR_8bit_storage, SPV_KHR_16bit_storage}, context);
  return spirv::TargetEnvAttr::get(triple, spirv::getDefaultResourceLimits(context),
                                   spirv::ClientAPI::Vulkan);
}

/// Stock MLIR binds each argument, parameters too, at its own position.
void bindArguments(func::FuncOp kernel, Lowering &lowering) {
  if (!lowering.choices.bindings.empty())
    throw Error(lowering.kernel.signature.location,
                "stock MLIR binds each argument at its position; drop --binding");
  for (auto [position, argument] : llvm::enumerate(lowering.kernel.signature.arguments)) {
    Value value = kernel.getArgument(position);
    bool image = argument.kind == ArgumentKind::Image;
    if (image && argument.written)
      throw Error(argument.location, cat("stock MLIR cannot store to the image '", argument.name,
                                         "' (mlir-opt crashes); make it a buffer to compare"));
    bool uniform =
        argument.kind == ArgumentKind::Buffer && spaceOf(cast<MemRefType>(value.getType())) == Space::Uniform;
    lowering.kernel.shader.bindings.push_back(
        {.name = argument.name,
         .argument = static_cast<uint32_t>(position),
         .kind = image     ? BindingKind::CombinedImageSampler
                 : uniform ? BindingKind::UniformBuffer
                           : BindingKind::StorageBuffer,
         .read = true,
         .written = argument.written,
         .format = argument.format,
         .view = static_cast<ViewType>(image ? argument.shape.size() - 1 : 1)});
    if (image)
      lowering.kernel.images.push_back(
          {static_cast<uint32_t>(position), ImageMode::Fetch, "stock MLIR only fetches", {}});
  }
}

void toUpstreamForm(ModuleOp module, func::FuncOp kernel, const Lowering &lowering) {
  MLIRContext *context = module.getContext();
  AttrTypeReplacer spaces;
  spaces.addReplacement([&](MemRefType type) -> Type {
    Space space = spaceOf(type);
    return MemRefType::Builder(type).setMemorySpace(
        spaceAttribute(context, space == Space::Default ? Space::StorageBuffer : space));
  });
  spaces.recursivelyReplaceElementsIn(module, true, false, true);

  auto builder = ImplicitLocOpBuilder::atBlockEnd(kernel.getLoc(), module.getBody());
  auto holder = gpu::GPUModuleOp::create(builder, "texel_stock");
  builder.setInsertionPointToStart(holder.getBody());
  auto device = gpu::GPUFuncOp::create(builder, "main", kernel.getFunctionType());
  device.getBody().takeBody(kernel.getBody());
  const Dim3 &size = lowering.kernel.shader.workgroup;
  device->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), builder.getUnitAttr());
  device->setAttr(spirv::getEntryPointABIAttrName(),
                  spirv::getEntryPointABIAttr(context, SmallVector<int32_t>(size.begin(), size.end())));
  builder.setInsertionPoint(&device.front().back());
  gpu::ReturnOp::create(builder);
  device.front().back().erase();
  kernel.erase();
  for (memref::GlobalOp table : llvm::make_early_inc_range(module.getOps<memref::GlobalOp>()))
    table->moveBefore(device);
  module->setAttr(gpu::GPUDialect::getContainerModuleAttrName(), builder.getUnitAttr());
  module->setAttr(spirv::getTargetEnvAttrName(), environmentOf(context, lowering.target));
}

void runStockPass(Workspace &workspace, Operation *root, std::unique_ptr<Pass> pass,
                  function_ref<void(StringRef)> afterPass) {
  std::string name = pass->getArgument().str();
  PassManager manager(root->getName());
  manager.addPass(std::move(pass));
  try {
    workspace.check(manager.run(root));
  } catch (const Error &error) {
    const Diagnostic &first = error.diagnostics().front();
    throw Error(first.location, cat("stock MLIR refuses this in ", name, " (", first.message,
                                    "); Texel's own lowering is --lowering texel"));
  }
  afterPass(name);
}

} // namespace

void lowerByStock(Workspace &workspace, ModuleOp module, function_ref<void(StringRef)> afterPass) {
  workspace.check(runPasses(module, openingPasses()));
  func::FuncOp kernel = kernelIn(module);
  Lowering lowering(kernel);
  Shader &shader = lowering.kernel.shader;
  shader.workgroup =
      Launch::of(kernel).workgroup.value_or(lowering.choices.workgroup.value_or(Dim3{1, 1, 1}));
  lowering.note(NoteTopic::Result, kernel.getLoc(),
                "--lowering stock: no range guards and no exact emulation, so results may be wrong");
  bindArguments(kernel, lowering);
  toUpstreamForm(module, kernel, lowering);
  afterPass("upstream-form");

  runStockPass(workspace, module, memref::createFoldMemRefAliasOpsPass(), afterPass);
  // convert-gpu-to-spirv lacks these two's patterns.
  runStockPass(workspace, module, createConvertMathToSPIRVPass(), afterPass);
  runStockPass(workspace, module, createConvertIndexToSPIRVPass(), afterPass);
  // It also refuses the casts that they leave between index and i32, but takes arith's.
  module.walk([](UnrealizedConversionCastOp cast) {
    Value from = cast.getOperand(0);
    Type to = cast.getType(0);
    if (from.getType().isIndex() != to.isIndex())
      replaceOp(cast, Emitter(cast).cast(from, to));
  });
  runStockPass(workspace, module, createConvertGPUToSPIRVPass(), afterPass);
  for (gpu::GPUModuleOp holder : llvm::make_early_inc_range(module.getOps<gpu::GPUModuleOp>()))
    holder.erase();
  spirv::ModuleOp result = *module.getOps<spirv::ModuleOp>().begin();
  runStockPass(workspace, result, createReconcileUnrealizedCastsPass(), afterPass);
  runStockPass(workspace, result, spirv::createSPIRVLowerABIAttributesPass(), afterPass);
  runStockPass(workspace, result, spirv::createSPIRVUpdateVCEPass(), afterPass);

  spirv::VerCapExtAttr triple = *result.getVceTriple();
  shader.requirements.spirv = {1, static_cast<uint32_t>(triple.getVersion())};
  for (spirv::Capability capability : triple.getCapabilities())
    shader.requirements.capabilities.push_back(
        {static_cast<Capability>(capability), lowering.kernel.signature.location});
  for (spirv::Extension extension : triple.getExtensions())
    shader.requirements.extensions.push_back(stringifyExtension(extension).str());
}

} // namespace texel
