#include "app/model/jobs/Disassembler.h"

namespace texel {
namespace {

bool namesGpu(const std::shared_ptr<const Build> &build) {
  return build && !build->request.choices.gpu.empty();
}

MachineOrder orderFor(const Build &build, Errand::Tools &tools) {
  return {build.request, build.description, kDeviceTarget, cat(tools.runner().device().info().number)};
}

MachineDiff diffBuilds(Errand::Tools &tools, const Build &a, const Build &b) {
  MachineOrder orderA = orderFor(a, tools);
  MachineOrder orderB = orderFor(b, tools);
  SourceMap sources(a.request.source.text, b.request.source.text);
  shareGpu(orderA.request.choices, orderB.request.choices);
  MachineCode codeA = compileForGpu(tools.compiler(), std::move(orderA));
  return diffMachineCode(std::move(codeA), compileForGpu(tools.compiler(), std::move(orderB)), sources);
}

} // namespace

void Disassembler::update(const Session &session) {
  std::shared_ptr<const Build> a = session.a().build;
  std::shared_ptr<const Build> b = session.b().build;
  if (!b || !(shown || (a && (namesGpu(a) || namesGpu(b)))))
    a = b = nullptr;
  if (a == a_ && b == b_)
    return;
  a_ = a;
  b_ = b;
  if (!a)
    diff_.reset();
  if (!b) {
    code_.reset();
    errors_.clear();
    return errand_.cancel();
  }
  errand_.restart(
      [this, a, b](Errand::Tools &tools) {
        auto diff = a ? std::make_shared<const MachineDiff>(diffBuilds(tools, *a, *b)) : nullptr;
        auto code =
            diff ? std::shared_ptr<const MachineCode>(diff, &diff->b)
                 : std::make_shared<const MachineCode>(compileForGpu(tools.compiler(), orderFor(*b, tools)));
        tools.report([this, code, diff] {
          code_ = code;
          diff_ = diff;
          errors_.clear();
        });
      },
      [this](const std::vector<Diagnostic> &errors) {
        code_.reset();
        diff_.reset();
        errors_ = errors;
      });
}

} // namespace texel
