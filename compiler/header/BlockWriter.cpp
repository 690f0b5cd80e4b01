#include "compiler/header/BlockWriter.h"

#include <algorithm>

namespace texel {
namespace {

/// Whether its lanes lie next to each other, as they do in the struct `Parameters`.
bool isTight(const Field &field, uint32_t laneBytes) {
  uint64_t size = laneBytes;
  for (size_t i = field.shape.size(); i-- > 0; size *= field.shape[i])
    if (field.strides[i] != size)
      return false;
  return true;
}

} // namespace

BlockWriter::BlockWriter(const Signature &signature, std::vector<Field> fields, uint32_t bytes,
                         std::string variable)
    : signature_(signature), names_(argumentNames(signature)), variable_(std::move(variable)) {
  std::ranges::sort(fields, {}, &Field::offset);
  for (const Field &field : fields)
    if (field.shape.empty() || isTight(field, signature.arguments[field.argument].element.laneBytes()))
      add(field);
    else
      addSpread(field);
  pad((bytes + 3) / 4 * 4);
}

void BlockWriter::addSpread(const Field &field) {
  members += cat("  // ", names_[field.argument], " is at byte ", field.offset, ", with strides of ",
                 join(field.strides, " and "), "\n");
  filling += cat("  ti::spreadLanes(", variable_, ", ", field.offset, ", parameters.", names_[field.argument],
                 ", ", braced(field.shape), ", ", braced(field.strides), ");\n");
}

void BlockWriter::pad(uint32_t offset) {
  if (offset > size)
    members += cat("  uint8_t ", identifiers_.add("padding"), "[", offset - size, "] = {};\n");
  size = offset;
}

std::string BlockWriter::valueOf(const Field &field) const {
  switch (field.source) {
  case FieldSource::Extent:
    return cat("static_cast<uint32_t>(host.shape(", names_[field.argument], ")[", field.index, "])");
  case FieldSource::Levels:
    return cat("host.levels(", names_[field.argument], ")");
  case FieldSource::Grid:
    return cat("grid[", field.index, "]");
  default:
    return field.source == FieldSource::Base ? "0" : "UINT32_MAX";
  }
}

void BlockWriter::add(const Field &field) {
  pad(field.offset);
  std::string name = identifiers_.add(field.name);
  std::string place = cat(variable_, ".", name);
  std::string type = "uint32_t";
  std::string statement = cat(place, " = ", valueOf(field));
  if (field.source == FieldSource::Parameter) {
    const Argument &parameter = signature_.arguments[field.argument];
    ElementType element = parameter.element;
    uint32_t bytes = element.bytes() * elementCount(parameter.shape);
    std::string value = cat("parameters.", names_[field.argument]);
    bool whole = field.index == 0 && field.size == bytes && field.offset % element.laneBytes() == 0;
    type = whole ? cppType(element, parameter.shape) : cat("std::array<uint8_t, ", field.size, ">");
    statement = whole ? cat(place, " = ", value)
                      : cat("ti::copyBytes(", place, ", ", value, ", ", field.index, ", ",
                            std::min(field.size, bytes - field.index), ")");
  }
  members += cat("  ", type, " ", name, " = {}; // at byte ", field.offset, "\n");
  filling += cat("  ", statement, ";\n");
  size += field.size;
}

} // namespace texel
