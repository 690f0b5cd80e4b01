#include "compiler/passes/workarounds/Workarounds.h"

namespace texel {

bool worksAround(Lowering &lowering, Workaround workaround, Location location) {
  const WorkaroundInfo &info = infoOf(workaround);
  std::string fault = cat(driversOf(workaround), " ", info.fault);
  bool on = isOn(workaround, lowering.choices, lowering.target.driver);
  if (on)
    lowering.note(NoteTopic::Workaround, location,
                  cat("work-around ", info.name, ": ", info.remedy, ", since ", fault));
  else if (isNeeded(workaround, lowering.target.driver))
    lowering.note(NoteTopic::Result, location,
                  cat("without the work-around ", info.name, " this result can be wrong: ", fault));
  return on;
}

} // namespace texel
