#include "app/model/diff/Explain.h"

#include "app/model/diff/Opcodes.h"
#include "compiler/core/choices/Choices.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace texel {
namespace {

std::string_view describe(ImageMode mode, const Argument &image) {
  return mode == ImageMode::Fetch    ? "fetched"
         : mode == ImageMode::Buffer ? "a buffer"
         : image.written             ? "a storage image"
                                     : "read";
}

bool hasSampler(const Kernel &kernel, uint32_t argument) {
  return std::ranges::any_of(kernel.shader.bindings, [&](const Binding &binding) {
    return binding.argument == argument &&
           (binding.kind == BindingKind::CombinedImageSampler || binding.kind == BindingKind::SampledImage);
  });
}

/// Such a note is about the whole program, and stands on its first kernel.
bool isAboutFlag(const Note &note) {
  return note.topic == NoteTopic::Result && note.message.starts_with("--");
}

/// Whether a note says what no sentence on flags, modes, schedules or capabilities does.
bool isNews(const Note &note) {
  if (note.topic == NoteTopic::Mode)
    return note.message.find(" mode: ") == std::string::npos;
  if (note.topic == NoteTopic::Schedule)
    return !note.message.starts_with("workgroup ") && !note.message.starts_with("each invocation computes");
  return note.topic != NoteTopic::Capability && !isAboutFlag(note);
}

std::string listedNames(std::vector<std::string> names) {
  for (std::string &name : names)
    name = cat('`', name, '`');
  return listed(names);
}

std::string afterSemicolon(const std::string &text) { return text.empty() ? "" : "; " + text; }

/// The sentences on a kernel that both sides have.
class KernelExplainer {
public:
  KernelExplainer(const Kernel &a, const Kernel &b, const CodeDiff &code, const SourceMap &sources)
      : a_(a), b_(b), code_(code), sources_(sources) {}

  std::vector<Explanation> causes() {
    explainImages();
    explainSchedule();
    explainNotes(b_, a_, 'B');
    explainNotes(a_, b_, 'A');
    return std::exchange(said_, {});
  }

  /// For a difference that has no such cause, such as an edit.
  std::vector<Explanation> effects() {
    auto inBody = [](const DiffRow &row) { return row.kind != DiffKind::Same && row.sourceLine != 0; };
    if (auto first = std::ranges::find_if(code_.rows, inBody); first != code_.rows.end()) {
      std::string change = describeRows(code_, inBody);
      say(first->sourceLine,
          change.empty() ? "The instructions are the same, with other operands or in another order" : change);
    } else if (!code_.same()) {
      say(0, "Only declarations differ" +
                 afterSemicolon(describeRows(code_, [](const DiffRow &) { return true; })));
    }
    return std::exchange(said_, {});
  }

  /// What the device must offer.
  std::vector<Explanation> needs() {
    explainCapabilities(b_, a_, 'B');
    explainCapabilities(a_, b_, 'A');
    if (Version before = a_.shader.requirements.spirv, now = b_.shader.requirements.spirv; before != now)
      say(0,
          cat("The module is SPIR-V ", now.major, '.', now.minor, ", not ", before.major, '.', before.minor));
    return std::exchange(said_, {});
  }

private:
  void say(uint32_t line, const std::string &text) { said_.push_back({{}, line, text + '.'}); }

  void explainImages() {
    for (const ImageDecision &now : b_.images) {
      const Argument &image = b_.signature.arguments[now.argument];
      auto before = std::ranges::find(a_.images, image.name, [&](const ImageDecision &decision) {
        return a_.signature.arguments[decision.argument].name;
      });
      if (before == a_.images.end())
        continue;
      if (Format format = a_.signature.arguments[before->argument].format; format != image.format)
        say(image.location.line, cat('`', image.name, "` is ", image.format, ", not ", format));
      if (before->mode == now.mode)
        continue;
      Accesses accesses = accessesOf(b_, now.argument);
      std::vector<std::string> effects = {
          describeChange(accessesOf(a_, before->argument).counts, accesses.counts)};
      if (bool sampled = hasSampler(b_, now.argument); sampled != hasSampler(a_, before->argument))
        effects.emplace_back(sampled ? "it needs a sampler" : "no sampler");
      if (now.mode == ImageMode::Buffer)
        effects.emplace_back("the kernel computes the addresses");
      std::erase(effects, "");
      say(accesses.firstLine != 0 ? accesses.firstLine : image.location.line,
          cat('`', image.name, "` is ", describe(now.mode, image), ", not ", describe(before->mode, image),
              effects.empty() ? "" : ": ", join(effects, "; ")));
    }
  }

  void explainSchedule() {
    uint32_t line = b_.signature.location.line;
    if (a_.shader.block != b_.shader.block) {
      std::vector<std::string> effects;
      for (const ImageDecision &image : b_.images) {
        const std::string &name = b_.signature.arguments[image.argument].name;
        std::optional<uint32_t> before = findArgument(a_.signature, name);
        OpcodeCounts earlier = before ? accessesOf(a_, *before).counts : OpcodeCounts{};
        for (const auto &[opcode, count] : accessesOf(b_, image.argument).counts)
          if (earlier.contains(opcode) && earlier[opcode] != count)
            effects.push_back(cat(count, ' ', opcode, " of `", name, "`, not ", earlier[opcode]));
      }
      say(line, cat("Each invocation computes ", toString(b_.shader.block), " points of the grid, not ",
                    toString(a_.shader.block), effects.empty() ? "" : ": ", join(effects, "; ")));
    }
    if (a_.shader.workgroup != b_.shader.workgroup)
      say(line,
          cat("The workgroup is ", toString(b_.shader.workgroup), ", not ", toString(a_.shader.workgroup)));
  }

  void explainNotes(const Kernel &kernel, const Kernel &other, char side) {
    constexpr size_t kScheduleNotes = 3;
    size_t scheduled = 0;
    std::set<std::string> known;
    for (const Note &note : other.notes)
      known.insert(note.message);
    for (const Note &note : kernel.notes) {
      if (!isNews(note) || !known.insert(note.message).second)
        continue;
      if (note.topic == NoteTopic::Schedule && ++scheduled > kScheduleNotes)
        continue;
      std::set<uint32_t> lines;
      for (const Note &each : kernel.notes)
        if (each.message == note.message)
          lines.insert(lineInB(each.location, side));
      bool local = note.topic == NoteTopic::Emulation || note.topic == NoteTopic::Workaround;
      std::string change =
          describeRows(code_, [&](const DiffRow &row) { return local && lines.contains(row.sourceLine); });
      say(*lines.begin(),
          cat("Only in ", side, ", ", note.message, change.empty() ? "" : "; there ", change));
    }
    if (scheduled > kScheduleNotes)
      say(0, cat(side, " has ", scheduled - kScheduleNotes,
                 " more of such notes, which `compile --verbose` lists"));
  }

  void explainCapabilities(const Kernel &kernel, const Kernel &other, char side) {
    std::vector<std::string> names;
    uint32_t line = 0;
    for (const CapabilityUse &use : kernel.shader.requirements.capabilities)
      if (std::ranges::count(other.shader.requirements.capabilities, use.capability,
                             &CapabilityUse::capability) == 0) {
        names.emplace_back(nameOf(use.capability));
        line = line != 0 ? line : lineInB(use.location, side);
      }
    if (!names.empty())
      say(line, cat("Only ", side, " needs ", listed(names)));
  }

  uint32_t lineInB(const SourceLocation &location, char side) const {
    return side == 'A' ? sources_.inB(location.line) : location.line;
  }

  const Kernel &a_;
  const Kernel &b_;
  const CodeDiff &code_;
  const SourceMap &sources_;
  std::vector<Explanation> said_;
};

/// What holds for several kernels is said once.
void merge(std::vector<Explanation> &said, std::vector<Explanation> more, const std::string &kernel) {
  for (Explanation &fresh : more) {
    auto known = std::ranges::find(said, fresh.text, &Explanation::text);
    (known != said.end() ? *known : said.emplace_back(std::move(fresh))).kernels.push_back(kernel);
  }
}

void explainEdits(const SourceMap &sources, std::vector<Explanation> &said) {
  constexpr size_t kNamed = 4;
  const std::vector<uint32_t> &edited = sources.edited();
  if (edited.empty())
    return;
  std::vector<std::string> lines;
  for (uint32_t line : std::span(edited).first(std::min(edited.size(), kNamed)))
    lines.push_back(cat(line));
  if (edited.size() > kNamed)
    lines.push_back(cat(edited.size() - kNamed, " more"));
  said.push_back({{},
                  edited.front(),
                  cat("The source differs at line", lines.size() > 1 ? "s " : " ", listed(lines), '.')});
}

void explainFlags(const Program &program, const Program &other, char side, std::vector<Explanation> &said) {
  if (program.kernels.empty() || other.kernels.empty())
    return;
  for (const Note &note : program.kernels.front().notes)
    if (isAboutFlag(note) &&
        std::ranges::count(other.kernels.front().notes, note.message, &Note::message) == 0)
      said.push_back({{}, 0, cat("Only in ", side, ", ", note.message, '.')});
}

/// `` `blur` and 3 launches of `step` ``
std::string describeParts(const std::vector<std::string> &parts) {
  std::vector<std::string> items;
  for (auto part = parts.begin(); part != parts.end(); ++part)
    if (auto count = std::ranges::count(parts, *part); std::ranges::find(parts, *part) == part)
      items.push_back(cat(count > 1 ? cat(count, " launches of ") : "", '`', *part, '`'));
  return listed(items);
}

void explainFusion(const Program &program, const Program &other, char side, std::vector<Explanation> &said) {
  for (const Kernel &kernel : program.kernels) {
    if (kernel.parts.empty() || std::ranges::count(other.kernels, kernel.parts, &Kernel::parts) != 0)
      continue;
    Explanation fusion{{},
                       kernel.signature.location.line,
                       cat("Only in ", side, ", ", describeParts(kernel.parts),
                           " are fused into one launch: what they pass on stays out of memory.")};
    if (std::ranges::count(said, fusion.text, &Explanation::text) == 0)
      said.push_back(std::move(fusion));
  }
}

bool isFusedOrPart(const Kernel &kernel, const Program &other) {
  return !kernel.parts.empty() || std::ranges::any_of(other.kernels, [&](const Kernel &fused) {
    return std::ranges::count(fused.parts, kernel.signature.name) != 0;
  });
}

} // namespace

std::string Explanation::sentence() const {
  if (kernels.empty())
    return text;
  std::string rest = text;
  if (!rest.starts_with("A ") && !rest.starts_with("B "))
    rest.front() = static_cast<char>(std::tolower(static_cast<unsigned char>(rest.front())));
  return cat("In ", listedNames(kernels), ", ", rest);
}

std::string listed(const std::vector<std::string> &items) {
  if (items.size() < 2)
    return join(items, "");
  return cat(join(std::span(items).first(items.size() - 1), ", "), " and ", items.back());
}

std::vector<Explanation> explain(const Program &a, const Program &b, const CodeComparison &spirv,
                                 const SourceMap &sources) {
  std::vector<Explanation> said;
  std::vector<Explanation> effects;
  std::vector<Explanation> needs;
  explainEdits(sources, said);
  explainFusion(b, a, 'B', said);
  explainFusion(a, b, 'A', said);
  for (const KernelDiff &kernel : spirv.kernels) {
    if (!kernel.a || !kernel.b) {
      if (!isFusedOrPart(kernel.b ? b.kernels[*kernel.b] : a.kernels[*kernel.a], kernel.b ? a : b))
        said.push_back({{},
                        kernel.b ? b.kernels[*kernel.b].signature.location.line : 0,
                        cat('`', kernel.name, "` is ", kernel.remark, '.')});
      continue;
    }
    if (a.kernels[*kernel.a].parts != b.kernels[*kernel.b].parts)
      continue;
    KernelExplainer explainer(a.kernels[*kernel.a], b.kernels[*kernel.b], kernel.code, sources);
    std::vector<Explanation> causes = explainer.causes();
    if (causes.empty())
      merge(effects, explainer.effects(), kernel.name);
    merge(said, std::move(causes), kernel.name);
    merge(needs, explainer.needs(), kernel.name);
  }
  explainFlags(b, a, 'B', said);
  explainFlags(a, b, 'A', said);
  said.insert(said.end(), effects.begin(), effects.end());
  said.insert(said.end(), needs.begin(), needs.end());
  for (Explanation &explanation : said)
    if (explanation.kernels.size() == spirv.kernels.size())
      explanation.kernels.clear();
  if (spirv.removed + spirv.added == 0)
    said.insert(said.begin(), {{}, 0, "The SPIR-V is the same."});
  return said;
}

} // namespace texel
