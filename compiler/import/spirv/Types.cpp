#include "compiler/import/spirv/Types.h"

#include <algorithm>

namespace texel::importer {
namespace {

constexpr size_t kMaxLeaves = 4096;
constexpr size_t kMaxLeavesInAll = 1 << 18;
constexpr size_t kMaxRank = 8;
constexpr unsigned kMaxDepth = 200;

} // namespace

std::string outOfScope(const Module &module, Id type) {
  const Instruction *whole = &module[type];
  for (unsigned depth = 0; whole->opcode == spv::OpTypePointer && depth < kMaxDepth; ++depth) {
    if ((*whole)[0] == spv::StorageClassPhysicalStorageBuffer)
      return "buffer addresses (buffer_reference) cannot be imported; bind the memory as a storage block";
    whole = &module[(*whole)[1]];
  }
  switch (whole->opcode) {
  case spv::OpTypeAccelerationStructureKHR:
  case spv::OpTypeRayQueryKHR:
    return "ray tracing (acceleration structures and ray queries) cannot be imported";
  case spv::OpTypeCooperativeMatrixNV:
    return "cooperative matrices cannot be imported";
  default:
    return "";
  }
}

Types::Types(const Module &module) : module_(module) {
  // A type follows its parts, so nothing here recurses.
  for (const Instruction *global : module.globals()) {
    if (global->type != 0 || !global->name().starts_with("OpType"))
      continue;
    Layout layout;
    try {
      layout = layoutOf(*global);
    } catch (const Refusal &refusal) {
      layout.refusal = refusal.what();
    }
    leafCount_ += layout.leaves.size();
    if (leafCount_ > kMaxLeavesInAll)
      throw Refusal("this shader's structs have too many fields to import");
    layouts_[global->result] = std::move(layout);
  }
}

Types::Layout Types::repeated(Id element, int64_t count, uint32_t stride, bool isArray) const {
  Layout layout = {leavesOf(element), {}, uint64_t{stride} * std::max<int64_t>(count, 0)};
  for (Leaf &leaf : layout.leaves) {
    leaf.type.shape.insert(leaf.type.shape.begin(), count);
    leaf.strides.insert(leaf.strides.begin(), stride);
    leaf.arrayRank += isArray ? 1 : 0;
    if (leaf.type.shape.size() > kMaxRank)
      throw Refusal(cat("arrays are nested more than ", kMaxRank, " deep; flatten them"));
  }
  return layout;
}

Types::Layout Types::structLayout(const Instruction &type) const {
  Layout layout;
  for (uint32_t member = 0; member < type.operands.size(); ++member) {
    auto decoration = [&](spv::Decoration which) { return module_.decoration(type.result, which, member); };
    uint32_t offset = decoration(spv::DecorationOffset).value_or(0);
    std::string name = module_.nameOf(type.result, member);
    layout.firstLeaves.push_back(layout.leaves.size());
    // A block may hold an address that is never followed.
    if (module_[type[member]].opcode == spv::OpTypePointer)
      continue;
    std::vector<Leaf> leaves = leavesOf(type[member]);
    uint64_t bytes = bytesOf(type[member]);
    for (Leaf &leaf : leaves) {
      size_t columns = leaf.arrayRank;
      if (auto stride = decoration(spv::DecorationMatrixStride);
          stride && leaf.path.empty() && leaf.strides.size() == columns + 2) {
        size_t outer = decoration(spv::DecorationRowMajor) ? columns + 1 : columns;
        leaf.strides[columns] = leaf.type.bits / 8;
        leaf.strides[outer] = *stride;
        bytes = columns == 0 ? *stride * leaf.type.shape[outer] : bytes;
      }
      leaf.path = cat(".", name.empty() ? cat("member", member) : name, leaf.path);
      leaf.offset += offset;
      layout.leaves.push_back(std::move(leaf));
    }
    layout.bytes = std::max(layout.bytes, offset + bytes);
    if (layout.leaves.size() > kMaxLeaves)
      throw Refusal(cat("a struct has more than ", kMaxLeaves, " fields; use arrays"));
  }
  return layout;
}

Types::Layout Types::layoutOf(const Instruction &type) {
  uint32_t stride = module_.decoration(type.result, spv::DecorationArrayStride).value_or(0);
  switch (type.opcode) {
  case spv::OpTypeVoid:
    return {};
  case spv::OpTypeBool:
    return {{{"", Type::integer(1)}}, {}, 4};
  case spv::OpTypeInt:
  case spv::OpTypeFloat: {
    bool isFloat = type.opcode == spv::OpTypeFloat;
    if (type[0] != 16 && type[0] != 32 && type[0] != 64 && (isFloat || type[0] != 8))
      throw Refusal(cat("numbers of ", type[0], " bits cannot be imported"));
    return {{{"", isFloat ? Type::real(type[0]) : Type::integer(type[0])}}, {}, type[0] / 8};
  }
  case spv::OpTypeVector:
  case spv::OpTypeMatrix:
    if (type[1] < 2 || type[1] > 4 || !hasLeaves(type[0]))
      throw Refusal("a vector has 2 to 4 lanes");
    return repeated(type[0], type[1], bytesOf(type[0]), false);
  case spv::OpTypeArray: {
    int64_t count = fix(type[1]);
    if (count < 1 || count > INT32_MAX)
      throw Refusal(cat("an array cannot have ", count, " elements"));
    return repeated(type[0], count, stride, true);
  }
  case spv::OpTypeRuntimeArray:
    return repeated(type[0], kDynamic, stride, true);
  case spv::OpTypeStruct:
    return structLayout(type);
  default:
    std::string reason = outOfScope(module_, type.result);
    throw Refusal(reason.empty() ? cat("a variable that holds an ", type.name(),
                                       " cannot be imported; spirv-opt --legalize-hlsl removes it")
                                 : reason);
  }
}

bool Types::hasLeaves(Id type) const {
  auto found = layouts_.find(type);
  return found != layouts_.end() && found->second.refusal.empty();
}

const std::vector<Leaf> &Types::leavesOf(Id type) const {
  auto found = layouts_.find(type);
  if (!hasLeaves(type))
    throw Refusal(found == layouts_.end() ? cat("%", type, " is not a type") : found->second.refusal);
  return found->second.leaves;
}

Type Types::operator[](Id type) const {
  if (leavesOf(type).size() != 1)
    throw Refusal("this needs a scalar, a vector or a matrix");
  return leavesOf(type)[0].type;
}

Part Types::partAt(const Pointer &pointer) const {
  Id type = module_.pointee(pointer.variable);
  // An array of blocks has no leaves of its own if its blocks have none.
  leavesOf(type);
  return descend(type, pointer.indices.size(),
                 [&](size_t i) { return bitsOf(module_[pointer.indices[i]]).value_or(UINT32_MAX); });
}

int64_t Types::evaluate(const Instruction &operation) {
  auto opcode = static_cast<spv::Op>(operation[0]);
  if (opcode == spv::OpCompositeExtract)
    return fix(module_[operation[1]][operation[2]]);
  int64_t a = fix(operation[1]);
  int64_t b = operation.operands.size() > 2 ? fix(operation[2]) : 0;
  uint64_t mask = ~uint64_t{0} >> (64 - (*this)[module_[operation[1]].type].bits);
  uint64_t x = static_cast<uint64_t>(a) & mask;
  uint64_t y = static_cast<uint64_t>(b) & mask;
  if (opcode >= spv::OpUDiv && opcode <= spv::OpSMod && (b == 0 || (a == INT64_MIN && b == -1)))
    throw Refusal("a size divides by zero");
  // clang-format off
  switch (opcode) {
  case spv::OpIAdd: return x + y;
  case spv::OpISub: return x - y;
  case spv::OpIMul: return x * y;
  case spv::OpSNegate: return -x;
  case spv::OpUDiv: return x / y;
  case spv::OpSDiv: return a / b;
  case spv::OpUMod: return x % y;
  case spv::OpSRem: case spv::OpSMod: return a % b;
  case spv::OpShiftLeftLogical: return x << (y & 63U);
  case spv::OpShiftRightLogical: return x >> (y & 63U);
  case spv::OpShiftRightArithmetic: return a >> (y & 63U);
  case spv::OpBitwiseAnd: case spv::OpLogicalAnd: return x & y;
  case spv::OpBitwiseOr: case spv::OpLogicalOr: return x | y;
  case spv::OpBitwiseXor: return x ^ y;
  case spv::OpNot: case spv::OpLogicalNot: return ~x;
  case spv::OpSConvert: return a;
  case spv::OpUConvert: return x;
  case spv::OpSelect: return a != 0 ? b : fix(operation[3]);
  case spv::OpIEqual: case spv::OpLogicalEqual: return a == b;
  case spv::OpINotEqual: case spv::OpLogicalNotEqual: return a != b;
  case spv::OpULessThan: return x < y;
  case spv::OpULessThanEqual: return x <= y;
  case spv::OpUGreaterThan: return x > y;
  case spv::OpUGreaterThanEqual: return x >= y;
  case spv::OpSLessThan: return a < b;
  case spv::OpSLessThanEqual: return a <= b;
  case spv::OpSGreaterThan: return a > b;
  case spv::OpSGreaterThanEqual: return a >= b;
  default: throw Refusal(cat("a size that takes ", Instruction{opcode}.name(), " cannot be imported"));
  }
  // clang-format on
}

int64_t Types::fix(Id constant) {
  if (auto known = numbers_.find(constant); known != numbers_.end())
    return known->second;
  const Instruction &definition = module_[constant];
  std::optional<uint64_t> bits = bitsOf(definition);
  if ((!bits && definition.opcode != spv::OpSpecConstantOp) || depth_ > kMaxDepth)
    throw Refusal("a size must be a simple constant");
  if (std::optional<uint32_t> id = module_.decoration(constant, spv::DecorationSpecId))
    fixed_.insert(*id);
  ++depth_;
  int64_t number = bits ? static_cast<int64_t>(*bits) : evaluate(definition);
  --depth_;
  return numbers_[constant] = signExtend(number, (*this)[definition.type].bits);
}

} // namespace texel::importer
