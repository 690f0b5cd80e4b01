#include "compiler/frontend/Names.h"

#include "compiler/frontend/Entry.h"
#include "compiler/frontend/Parse.h"

#include "llvm/Support/MemoryBuffer.h"

namespace texel {
namespace {

constexpr llvm::StringLiteral kNames = "texel.names";

SmallVector<Value> memrefsOf(Operation *op) {
  SmallVector<Value> values = op->getResults();
  for (Region &region : op->getRegions())
    if (!region.empty())
      llvm::append_range(values, region.getArguments());
  llvm::erase_if(values, [](Value value) { return !isa<MemRefType>(value.getType()); });
  return values;
}

} // namespace

void attachMemrefNames(FunctionOpInterface function, const DenseMap<Value, std::string> &names) {
  Builder builder(function.getContext());
  function.getFunctionBody().walk([&](Operation *op) {
    SmallVector<Attribute> typed;
    for (Value memref : memrefsOf(op))
      typed.push_back(builder.getStringAttr(names.lookup(memref)));
    if (llvm::any_of(memrefsOf(op), [&](Value memref) { return names.contains(memref); }) &&
        !op->hasAttr(kNames))
      op->setAttr(kNames, builder.getArrayAttr(typed));
  });
}

void nameMemref(Operation *allocation, StringRef name) {
  allocation->setAttr(kNames, Builder(allocation->getContext()).getStrArrayAttr(name));
}

void dropMemrefNames(Operation *root) {
  root->walk([](Operation *op) { op->removeAttr(kNames); });
}

std::string typedNameOf(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *op = argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    return argumentName(function, argument.getArgNumber());
  if (auto names = op->getAttrOfType<ArrayAttr>(kNames))
    for (auto [memref, name] : llvm::zip(memrefsOf(op), names))
      if (memref == value && isa<StringAttr>(name))
        return cast<StringAttr>(name).str();
  return "";
}

// An argument's place in its file is that of its name.
void recoverArgumentNames(FunctionOpInterface kernel) {
  SourceLocation start = locate(kernel.getLoc());
  auto file = llvm::MemoryBuffer::getFile(start.file);
  std::vector<std::string_view> lines = texel::split(file ? (*file)->getBuffer() : "", '\n');
  for (unsigned i = 0; i < kernel.getArgumentTypes().size(); ++i) {
    SourceLocation place = locate(kernel.getArgument(i).getLoc());
    if (place.file != start.file || place.line == 0 || place.line > lines.size() ||
        kernel.getArgAttr(i, "texel.name"))
      continue;
    StringRef text = StringRef(lines[place.line - 1]).substr(place.column - 1);
    if (text.consume_front("%"))
      kernel.setArgAttr(i, "texel.name", StringAttr::get(kernel.getContext(), text.take_until([](char c) {
                          return c == ':' || c == ' ';
                        })));
  }
}

} // namespace texel
