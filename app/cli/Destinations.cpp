#include "app/cli/Destinations.h"

#include "app/model/stored/FileIdentity.h"
#include "compiler/target/Targets.h"

namespace texel::cli {

Destinations::Destinations(const Invocation &invocation) {
  const OpenedFile &file = invocation.file;
  auto protectText = [&](const std::string &path, const char *role) {
    if (!path.starts_with(kExamplePrefix))
      add(path == kStandardInput ? "/dev/stdin" : path, {role});
  };
  protectText(file.project.kernel, "the kernel");
  if (file.isProject)
    protectText(file.path, "the project");
  for (const auto &[name, path] : invocation.inputs().files) {
    if (std::optional<Sequence> sequence = Sequence::at(path))
      for (uint32_t number : sequence->names.present())
        add(sequence->names.of(number), {cat("a frame of the input of '", name, "'")});
    else if (!path.starts_with(kPatternPrefix))
      add(path, {cat("the input of '", name, "'"), name});
  }
  protectProfile(invocation.choices());
  if (file.project.pinned)
    protectProfile(file.project.pinned->choices);
}

void Destinations::protectProfile(const Choices &choices) {
  if (std::string path = profileFileOf(choices.target); !path.empty())
    add(path, {"the target's profile"});
}

void Destinations::add(const std::string &path, Use use) {
  if (std::optional<std::string> identity = identityOf(path))
    uses_.emplace(*identity, std::move(use));
}

void Destinations::claim(const std::string &flag, const std::string &path,
                         const std::set<std::string> &updates) {
  for (auto [use, end] = uses_.equal_range(identityOf(path).value_or("")); use != end; ++use)
    if (!updates.contains(use->second.input))
      throw Error(cat(flag, ": '", path, "' would overwrite ", use->second.role, "; choose another name"));
  add(path, {cat("what ", flag, " writes, so one file is named twice")});
}

} // namespace texel::cli
