#include "compiler/host/KernelRemarks.h"

#include "compiler/frontend/Parse.h"

namespace texel {

namespace {

constexpr llvm::StringLiteral kRemarks = "texel.remarks";

void setRemarks(Operation *kernel, Kernel remarks) {
  kernel->setAttr(kRemarks, KernelAttr::get(kernel->getContext(), std::move(remarks)));
}

} // namespace

void noteOnKernel(FunctionOpInterface kernel, NoteTopic topic, Location location,
                  const std::string &message) {
  Kernel remarks = remarksOn(kernel);
  Note note{topic, locate(location), message};
  if (llvm::any_of(remarks.notes, [&](const Note &other) {
        return other.location.line == note.location.line && other.message == message;
      }))
    return;
  remarks.notes.push_back(std::move(note));
  setRemarks(kernel, std::move(remarks));
}

void setParts(FunctionOpInterface kernel, std::vector<std::string> parts) {
  Kernel remarks = remarksOn(kernel);
  remarks.parts = std::move(parts);
  setRemarks(kernel, std::move(remarks));
}

Kernel remarksOn(Operation *kernel) {
  auto remarks = kernel->getAttrOfType<KernelAttr>(kRemarks);
  return remarks ? remarks.getValue() : Kernel{};
}

void copyRemarks(Operation *from, Operation *to) {
  if (Attribute remarks = from->getAttr(kRemarks))
    to->setAttr(kRemarks, remarks);
}

} // namespace texel
