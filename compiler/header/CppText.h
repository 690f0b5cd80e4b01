// Pieces of C++ source. A user's names and text only ever enter it through here.
#pragma once

#include "compiler/core/program/Program.h"

namespace texel {

/// Hands out identifiers that are legal, distinct, and none of those that a header uses itself.
class Identifiers {
public:
  std::string add(std::string_view name);

private:
  std::set<std::string> taken_;
};

/// An identifier for each argument.
std::vector<std::string> argumentNames(const Signature &signature);

std::string stringLiteral(std::string_view text);
/// An expression of type double.
std::string doubleLiteral(double value);

/// The type of a parameter of `element`. Floats of 16 bits are given as their bits, and a matrix row by row.
std::string cppType(ElementType element, const Shape &shape = {});
/// The widths of a 16-bit float's exponent and mantissa, as arguments of a call.
std::string_view smallFloatWidths(ElementType element);
/// What initialises a `cppType` to a parameter's value.
std::string initializer(const Array &value);

/// `{a, b}`
template <class Range> std::string braced(const Range &items) { return cat("{", join(items, ", "), "}"); }

/// The parameters of a function that takes a host, a signature's memrefs and its struct `Parameters`.
std::string functionParameters(const Signature &signature);

/// The statements of a pipeline's `run`, given each kernel's namespace.
std::string pipelineBody(const Program &program, const std::vector<std::string> &kernels);

} // namespace texel
