#include "compiler/passes/spirv/SpirvWriter.h"

#include "compiler/core/capabilities/Features.h"
#include "compiler/emit/MarkedCalls.h"
#include "compiler/frontend/Labels.h"
#include "compiler/frontend/Parse.h"

namespace texel {
namespace {

/// The extension that a capability needs before the version that has it in core.
struct Origin {
  Capability capability;
  spirv::Extension extension;
  Version core;
};

constexpr Origin kOrigins[] = {
    {Capability::StorageBuffer16BitAccess, spirv::Extension::SPV_KHR_16bit_storage, {1, 3}},
    {Capability::UniformAndStorageBuffer16BitAccess, spirv::Extension::SPV_KHR_16bit_storage, {1, 3}},
    {Capability::StoragePushConstant16, spirv::Extension::SPV_KHR_16bit_storage, {1, 3}},
    {Capability::StorageBuffer8BitAccess, spirv::Extension::SPV_KHR_8bit_storage, {1, 5}},
    {Capability::UniformAndStorageBuffer8BitAccess, spirv::Extension::SPV_KHR_8bit_storage, {1, 5}},
    {Capability::StoragePushConstant8, spirv::Extension::SPV_KHR_8bit_storage, {1, 5}},
    {Capability::DenormPreserve, spirv::Extension::SPV_KHR_float_controls, {1, 4}},
    {Capability::SignedZeroInfNanPreserve, spirv::Extension::SPV_KHR_float_controls, {1, 4}},
    {Capability::RoundingModeRTE, spirv::Extension::SPV_KHR_float_controls, {1, 4}},
    {Capability::VulkanMemoryModel, spirv::Extension::SPV_KHR_vulkan_memory_model, {1, 5}},
};

spirv::StorageClass storageOf(Type pointer) { return cast<spirv::PointerType>(pointer).getStorageClass(); }

/// f16, and the widths that must have the same mode; none if the mode is not offered for them all.
std::set<uint32_t> widthsWithHalf(const std::set<uint32_t> &offered, Independence independence,
                                  const Target &target) {
  std::set<uint32_t> widths = {16};
  if (independence == Independence::All || target.floatControls.independent)
    return widths;
  if (independence == Independence::None)
    widths.insert(32);
  if (offered.contains(64) || target.has(Capability::Float64))
    widths.insert(64);
  return std::ranges::includes(offered, widths) ? widths : std::set<uint32_t>();
}

} // namespace

SpirvWriter::SpirvWriter(func::FuncOp kernel, Lowering &lowering)
    : ImplicitLocOpBuilder(kernel.getLoc(), kernel.getOperation()), lowering_(lowering),
      requirements_(lowering.kernel.shader.requirements) {
  module_ = opWithRegion(
      "module", {},
      {{"addressing_model", getAttr<spirv::AddressingModelAttr>(spirv::AddressingModel::Logical)}});
  createBlock(&module_->getRegion(0));
  main_ =
      opWithRegion("func", {},
                   {{"sym_name", getStringAttr("main")},
                    {"function_type", TypeAttr::get(getFunctionType({}, {}))},
                    {"function_control", getAttr<spirv::FunctionControlAttr>(spirv::FunctionControl::None)}});
  createBlock(&main_->getRegion(0));
  require(Capability::Shader);
}

void SpirvWriter::moveTo(Location location) {
  if (isa<FileLineColLoc>(unlabelled(location)))
    setLoc(stepsOf(location));
  else if (auto place = location->findInstanceOf<FileLineColLoc>())
    setLoc(place);
}

Value SpirvWriter::op(StringRef name, Type type, ValueRange operands, ArrayRef<NamedAttribute> attributes) {
  OperationState state(getLoc(), ("spirv." + name).str(), operands, type ? TypeRange(type) : TypeRange(),
                       attributes);
  Operation *made = OpBuilder::create(state);
  return type ? made->getResult(0) : Value();
}

Operation *SpirvWriter::opWithRegion(StringRef name, TypeRange types, ArrayRef<NamedAttribute> attributes) {
  OperationState state(getLoc(), ("spirv." + name).str(), {}, types, attributes);
  state.addRegion();
  return OpBuilder::create(state);
}

void SpirvWriter::branch(Block *target, ValueRange arguments) {
  OpBuilder::create(OperationState(getLoc(), "spirv.Branch", arguments, {}, {}, target));
}

void SpirvWriter::branchIf(Value condition, Block *ifTrue, Block *ifFalse, ValueRange falseArguments) {
  OperationState state(getLoc(), "spirv.BranchConditional", condition, {}, {}, {ifTrue, ifFalse});
  state.addOperands(falseArguments);
  state.addAttribute("operandSegmentSizes",
                     getDenseI32ArrayAttr({1, 0, static_cast<int32_t>(falseArguments.size())}));
  OpBuilder::create(state);
}

Value SpirvWriter::call(const std::string &marker, Type type, ValueRange arguments) {
  FunctionType signature = getFunctionType(arguments.getTypes(), type ? TypeRange(type) : TypeRange());
  FlatSymbolRefAttr &callee = markers_[{getStringAttr(marker), signature}];
  if (!callee) {
    StringAttr name = getStringAttr(cat(marker, marked::kOverload, markers_.size()));
    InsertionGuard restore(*this);
    setInsertionPoint(main_);
    auto import = getAttr<spirv::LinkageTypeAttr>(spirv::LinkageType::Import);
    opWithRegion("func", {},
                 {{"sym_name", name},
                  {"function_type", TypeAttr::get(signature)},
                  {"function_control", getAttr<spirv::FunctionControlAttr>(spirv::FunctionControl::None)},
                  {"linkage_attributes", getAttr<spirv::LinkageAttributesAttr>(name, import)}});
    callee = FlatSymbolRefAttr::get(name);
  }
  return op("FunctionCall", type, arguments, {{"callee", callee}});
}

Value SpirvWriter::instruction(spv::Op opcode, Type type, ArrayRef<Word> operands) {
  std::string marker = cat(marked::kCore, static_cast<uint32_t>(opcode));
  SmallVector<Value> arguments;
  for (const Word &operand : operands) {
    const auto *id = std::get_if<Value>(&operand);
    marker += id ? cat(".", marked::kId) : cat(".", std::get<uint32_t>(operand));
    if (id)
      arguments.push_back(*id);
  }
  return call(marker, type, arguments);
}

Value SpirvWriter::glslInstruction(uint32_t number, Type type, ValueRange operands) {
  return call(cat(marked::kGlsl, number), type, operands);
}

Value SpirvWriter::splat(Type type, int64_t value) {
  Type scalar = getElementTypeOrSelf(type);
  Attribute lane = scalar.isInteger() ? Attribute(getIntegerAttr(scalar, value))
                                      : getFloatAttr(scalar, static_cast<double>(value));
  return constant(type, type == scalar ? lane : DenseElementsAttr::get(cast<VectorType>(type), lane));
}

std::string SpirvWriter::uniqueName(const std::string &name) {
  std::string unique = name;
  for (int suffix = 2; !names_.insert(unique).second; ++suffix)
    unique = cat(name, "_", suffix);
  return unique;
}

SpirvWriter::Variable SpirvWriter::declare(const std::string &name, Type pointee, spirv::StorageClass storage,
                                           ArrayRef<NamedAttribute> attributes) {
  InsertionGuard restore(*this);
  setInsertionPoint(main_);
  Variable variable{FlatSymbolRefAttr::get(getContext(), uniqueName(name)),
                    spirv::PointerType::get(pointee, storage)};
  SmallVector<NamedAttribute> all(attributes);
  all.append({{"sym_name", variable.symbol.getAttr()}, {"type", TypeAttr::get(variable.type)}});
  op("GlobalVariable", {}, {}, all);
  variable.declaration = main_->getPrevNode();
  return variables_.emplace_back(variable);
}

SpirvWriter::Variable SpirvWriter::declareConstant(const std::string &name, uint32_t id, Attribute value) {
  InsertionGuard restore(*this);
  setInsertionPoint(main_);
  Variable constant{FlatSymbolRefAttr::get(getContext(), uniqueName(name)), cast<TypedAttr>(value).getType()};
  op("SpecConstant", {}, {},
     {{"sym_name", constant.symbol.getAttr()},
      {"default_value", value},
      {"spec_id", getI32IntegerAttr(static_cast<int32_t>(id))}});
  return constant;
}

Value SpirvWriter::local(Type pointee, Attribute contents) {
  InsertionGuard restore(*this);
  setInsertionPointToStart(&main_->getRegion(0).front());
  return op("Variable", spirv::PointerType::get(pointee, spirv::StorageClass::Function),
            contents ? SmallVector<Value>{constant(pointee, contents)} : SmallVector<Value>{},
            {{"storage_class", getAttr<spirv::StorageClassAttr>(spirv::StorageClass::Function)}});
}

Value SpirvWriter::builtin(spirv::BuiltIn which, Type type) {
  Variable &variable = builtins_[which];
  if (StringRef name = stringifyBuiltIn(which); !variable.symbol)
    variable =
        declare(cat("gl_", name), type, spirv::StorageClass::Input, {{"built_in", getStringAttr(name)}});
  return op("Load", type, addressOf(variable));
}

bool SpirvWriter::has(Capability capability) const {
  return llvm::is_contained(llvm::make_first_range(capabilities_), capability);
}

void SpirvWriter::require(Capability capability) {
  if (!has(capability))
    capabilities_.emplace_back(capability, getLoc());
}

void SpirvWriter::use(Type type, bool computes) {
  Type scalar = getElementTypeOrSelf(type);
  if (!scalar.isIntOrFloat() || scalar.isInteger(1))
    return;
  unsigned width = scalar.getIntOrFloatBitWidth();
  if (!scalar.isInteger() && (computes || width == 16))
    floatWidths_.insert(width);
  if (width == 32)
    return;
  Capability capability = scalar.isInteger() ? (width == 8    ? Capability::Int8
                                                : width == 16 ? Capability::Int16
                                                              : Capability::Int64)
                                             : (width == 16 ? Capability::Float16 : Capability::Float64);
  if (computes || width == 64)
    require(capability);
  else
    converted_.try_emplace(capability, getLoc());
}

void SpirvWriter::settleNarrowTypes() {
  bool stores8 = has(Capability::StorageBuffer8BitAccess) ||
                 has(Capability::UniformAndStorageBuffer8BitAccess) || has(Capability::StoragePushConstant8);
  bool stores16 = has(Capability::StorageBuffer16BitAccess) ||
                  has(Capability::UniformAndStorageBuffer16BitAccess) ||
                  has(Capability::StoragePushConstant16);
  for (auto [capability, location] : converted_)
    if (!(capability == Capability::Int8 ? stores8 : stores16) && !has(capability))
      capabilities_.emplace_back(capability, location);
}

void SpirvWriter::setMode(spirv::ExecutionMode mode, ArrayRef<int32_t> values) {
  op("ExecutionMode", {}, {},
     {{"fn", FlatSymbolRefAttr::get(getContext(), "main")},
      {"execution_mode", getAttr<spirv::ExecutionModeAttr>(mode)},
      {"values", getI32ArrayAttr(values)}});
}

void SpirvWriter::setFloatControls() {
  const FloatControls &offered = lowering_.target.floatControls;
  FloatControls &used = requirements_.floatControls;
  auto set = [&](std::set<uint32_t> FloatControls::*kind, uint32_t width, Capability capability,
                 spirv::ExecutionMode mode) {
    if (!(offered.*kind).contains(width) || !lowering_.target.has(capability))
      return;
    (used.*kind).insert(width);
    require(capability);
    setMode(mode, static_cast<int32_t>(width));
  };
  for (uint32_t width : lowering_.choices.relaxed ? std::set<uint32_t>() : floatWidths_) {
    set(&FloatControls::signedZeroInfNan, width, Capability::SignedZeroInfNanPreserve,
        spirv::ExecutionMode::SignedZeroInfNanPreserve);
    if (width != 16)
      continue;
    for (uint32_t tied : widthsWithHalf(offered.denormPreserve, offered.denormIndependence, lowering_.target))
      set(&FloatControls::denormPreserve, tied, Capability::DenormPreserve,
          spirv::ExecutionMode::DenormPreserve);
    for (uint32_t tied : widthsWithHalf(offered.roundToEven, offered.roundingIndependence, lowering_.target))
      set(&FloatControls::roundToEven, tied, Capability::RoundingModeRTE,
          spirv::ExecutionMode::RoundingModeRTE);
  }
}

LogicalResult SpirvWriter::finish() {
  setLoc(main_->getLoc());
  op("Return", {}, {});
  setInsertionPointAfter(main_);
  if (usesMemoryModel())
    requireVersion({1, 3});
  // Before 1.4 an entry point lists only its inputs.
  SmallVector<Attribute> interface;
  SetVector<spirv::Extension> extensions;
  for (const Variable &variable : variables_) {
    if (version_ >= Version{1, 4} || storageOf(variable.type) == spirv::StorageClass::Input)
      interface.push_back(variable.symbol);
    if (version_ < Version{1, 3} && storageOf(variable.type) == spirv::StorageClass::StorageBuffer)
      extensions.insert(spirv::Extension::SPV_KHR_storage_buffer_storage_class);
  }
  op("EntryPoint", {}, {},
     {{"execution_model", getAttr<spirv::ExecutionModelAttr>(spirv::ExecutionModel::GLCompute)},
      {"fn", FlatSymbolRefAttr::get(getContext(), "main")},
      {"interface", getArrayAttr(interface)}});
  Dim3 workgroup = lowering_.kernel.shader.localSize();
  setMode(spirv::ExecutionMode::LocalSize, SmallVector<int32_t>(workgroup.begin(), workgroup.end()));
  setFloatControls();
  settleNarrowTypes();

  SmallVector<spirv::Capability> declared;
  for (auto [capability, location] : capabilities_) {
    if (capability != Capability::Shader && !lowering_.target.has(capability))
      return mlir::emitError(location)
             << "this needs the capability " << nameOf(capability) << ", which the target '"
             << lowering_.target.name << "' lacks; add it with --cap=+" << nameOf(capability);
    declared.push_back(static_cast<spirv::Capability>(capability));
    requirements_.capabilities.push_back({capability, locate(location)});
    if (capability != Capability::Shader)
      lowering_.note(NoteTopic::Capability, location, cat("needs the capability ", nameOf(capability)));
    for (const Origin &origin : kOrigins)
      if (origin.capability == capability && version_ < origin.core)
        extensions.insert(origin.extension);
  }
  requirements_.spirv = version_;
  requirements_.deviceScope =
      usesMemoryModel() && lowering_.target.has(Capability::VulkanMemoryModelDeviceScope);
  fixSubgroups(requirements_, workgroup, lowering_.target);
  for (spirv::Extension extension : extensions)
    requirements_.extensions.push_back(stringifyExtension(extension).str());
  module_->setAttr("memory_model",
                   getAttr<spirv::MemoryModelAttr>(usesMemoryModel() ? spirv::MemoryModel::Vulkan
                                                                     : spirv::MemoryModel::GLSL450));
  module_->setAttr("vce_triple", spirv::VerCapExtAttr::get(static_cast<spirv::Version>(version_.minor),
                                                           declared, extensions.getArrayRef(), getContext()));
  return success();
}

} // namespace texel
