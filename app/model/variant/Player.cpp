#include "app/model/variant/Player.h"

namespace texel {

Player::Player(const Workbench &bench, Prepared &prepared, CompileRequest request)
    : bench_(bench), prepared_(prepared), request_(std::move(request)),
      program_(bench.compiler.compile(request_)) {}

RunResult Player::run(uint32_t frame, const FrameState &state) {
  goToFrame(prepared_, frame);
  if (updateFacts(request_, prepared_))
    program_ = bench_.compiler.compile(request_);
  RunResult result = bench_.runner.run(program_, prepared_.inputs, {bench_.limits, {}, state});
  if (std::optional<Diagnostic> failure = failureOf(result.messages))
    throw Error(failure->location, failure->message + inFrame(frame));
  return result;
}

std::vector<Contents> outputsOf(const Signature &signature, const RunResult &result) {
  std::vector<Contents> outputs(result.arguments.size());
  for (size_t i = 0; i < outputs.size(); ++i)
    if (signature.arguments[i].written)
      outputs[i] = result.arguments[i].download();
  return outputs;
}

std::string inFrame(uint32_t frame) { return frame == 0 ? "" : cat(" (frame ", frame, ")"); }

} // namespace texel
