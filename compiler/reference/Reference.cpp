#include "compiler/core/program/Plan.h"
#include "compiler/reference/machine/Machine.h"
#include "compiler/reference/translator/Translate.h"

#include <algorithm>

namespace texel {
namespace {

using namespace reference;

/// The name of the memref that a trace starts from.
std::string tracedMemref(const TraceRequest &request, const Code &code) {
  const Signature &signature = code.routines.front().signature;
  std::vector<std::string> names;
  for (const Argument &argument : signature.arguments)
    if (argument.written && argument.role != ArgumentRole::Log)
      names.push_back(argument.name);
  for (const Instruction &op : code.routines.front().instructions)
    if (op.opcode == Opcode::Allocate && code.memrefs[op.number].storage == Storage::Device)
      names.push_back(code.memrefs[op.number].name);
  if (names.empty())
    throw Error(signature.location,
                cat("'", signature.name, "' writes nothing, so there is nothing to trace"));

  std::string name = request.memref.empty() ? names.front() : request.memref;
  std::optional<uint32_t> argument = findArgument(signature, name);
  if (!argument && std::ranges::find(names, name) == names.end())
    throw Error(signature.location,
                cat("there is no memref '", name, "' to trace; use one of ", join(names, ", ")));
  if (!argument || *argument >= request.run.inputs.arguments.size() ||
      signature.arguments[*argument].role != ArgumentRole::Passed)
    return name;

  Layout layout = layoutOf(request.run.inputs.arguments[*argument]);
  if (request.level >= layout.levels)
    throw Error(cat("cannot trace there: ", noSuchLevel(name, request.level, layout.levels)));
  Shape shape = levelShape(layout.shape, layout.kind, request.level);
  Dim3 extent = extentOf(shape);
  auto [x, y, z] = request.element;
  if (x >= extent[0] || y >= extent[1] || ((int64_t{z} * extent[1]) + y) * extent[0] >= elementCount(shape))
    throw Error(cat("cannot trace (", join(request.element, ", "), "): it lies outside '", name,
                    "', which is ", toString(extent), "; count from 0"));
  return signature.arguments[*argument].name;
}

uint32_t subgroupSizeOf(const Target &target) { return std::max(target.subgroupSize, 1U); }

} // namespace

ReferenceResult runReference(const ReferenceRequest &request) {
  Code code = translate(request.source, request.choices, false);
  Latitude latitude(code, request.lean, request.choices.relaxed);
  RunOptions options = {subgroupSizeOf(request.target), request.maxInvocations};
  options.latitude = &latitude;
  ReferenceResult result = Machine(code, options).run(request.inputs);
  result.notes = latitude.notes();
  return result;
}

// An element is most often written by the invocation of the same coordinates, so that one is followed first.
// If another wrote it, the run has found which, and a second follows that.
Trace trace(const TraceRequest &request) {
  Code code = translate(request.run.source, request.run.choices, true);
  const Signature &signature = code.routines.front().signature;
  bool passChooses = signature.isPipeline && request.launch && request.memref.empty();
  std::string memref = passChooses ? "" : tracedMemref(request, code);
  auto follow = [&](Dim3 invocation, std::optional<uint32_t> launch, bool itsWorkgroupOnly) {
    Tracer tracer(request, memref, launch, invocation);
    RunOptions options = {.subgroupSize = subgroupSizeOf(request.run.target), .tracer = &tracer};
    if (itsWorkgroupOnly)
      options.onlyAround = invocation;
    Machine(code, options).run(request.run.inputs);
    if (launch && *launch >= tracer.passes())
      throw Error(cat("there is no pass ", *launch, " to trace: '", signature.name, "' runs ",
                      tracer.passes(), "; count from 0"));
    if (tracer.result().memref.empty())
      throw Error(
          cat("pass ", launch.value_or(0), " of '", signature.name, "' writes nothing; trace another"));
    return std::pair(tracer.result(), tracer.isComplete());
  };

  auto [found, isComplete] = follow(request.element, request.launch, true);
  if (!found.written && !signature.isPipeline)
    std::tie(found, isComplete) = follow(request.element, request.launch, false);
  return isComplete ? found : follow(found.invocation, found.launch, true).first;
}

} // namespace texel
