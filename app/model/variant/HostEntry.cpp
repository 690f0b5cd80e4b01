#include "app/model/variant/HostEntry.h"

namespace texel {
namespace {

/// Every argument that the user has named.
std::vector<std::string> namesIn(const Choices &choices, const InputSpec &spec,
                                 const ResolveOptions &options) {
  std::vector<std::string> names = options.outputs;
  auto addKeys = [&](const auto &entries) {
    for (const auto &[name, value] : entries)
      names.push_back(name);
  };
  addKeys(spec.files);
  addKeys(spec.values);
  addKeys(spec.sizes);
  addKeys(choices.formats);
  names.insert(names.end(), spec.mips.begin(), spec.mips.end());
  names.insert(names.end(), choices.specialize.begin(), choices.specialize.end());
  // Without a `%`, or a kernel's name in front.
  for (std::string &name : names)
    name.erase(0, name.find_last_of("%.") + 1);
  return names;
}

bool needsInputs(const Signature &kernel) {
  return std::ranges::any_of(kernel.arguments, [](const Argument &argument) {
    return argument.kind != ArgumentKind::Parameter && argument.read && !argument.written;
  });
}

/// Whether the host writes over a file that was given for the kernel to read.
bool overwritesInput(const Signature &host, const Signature &kernel, const InputSpec &spec) {
  return std::ranges::any_of(spec.files, [&](const auto &file) {
    std::optional<uint32_t> outer = findArgument(host, file.first);
    std::optional<uint32_t> inner = findArgument(kernel, file.first);
    return outer && inner && kernel.arguments[*inner].read && !host.arguments[*outer].read;
  });
}

const HostFunction &onlyHost(const Description &description) {
  std::vector<std::string> names;
  for (const HostFunction &host : description.hosts) {
    if (host.name == "main" || description.hosts.size() == 1)
      return host;
    names.push_back(host.name);
  }
  if (std::ranges::all_of(description.hosts, &HostFunction::isPlain))
    return description.hosts[0];
  throw Error(description.signature.location,
              cat("several functions launch this kernel (", join(names, ", "),
                  "); pick one with --kernel NAME, or ", "the kernel alone with --kernel ",
                  description.signature.name));
}

} // namespace

Description describeRun(CompilerProcess &compiler, Variant &variant, const InputSpec &spec,
                        const ResolveOptions &options) {
  Description alone = describeFixed(compiler, variant, spec);
  if (alone.hosts.empty())
    return alone;
  const HostFunction &host = onlyHost(alone);
  const Signature &kernel = alone.signature;
  std::vector<std::string> names = namesIn(variant.choices, spec, options);
  auto inKernel = [&](const std::string &name) { return findArgument(kernel, name).has_value(); };
  bool suitsKernel = options.forgiving || std::ranges::all_of(names, inKernel);
  bool runsOnZeros = !host.hasArguments && spec.files.empty() && !options.forgiving && needsInputs(kernel);
  if (host.isPlain && suitsKernel && !runsOnZeros)
    return alone;

  bool mayStandAlone = suitsKernel && (host.onlyLaunches || (!host.hasArguments && spec != InputSpec{}));
  Choices choices = variant.choices;
  choices.kernel = host.name;
  Description whole;
  try {
    whole = compiler.describe(variant.source, choices);
  } catch (const Error &error) {
    // The studio gives each input a pattern.
    if (mayStandAlone || (options.forgiving && !host.hasArguments))
      return alone;
    std::vector<Diagnostic> diagnostics = error.diagnostics();
    diagnostics.push_back({Severity::Note, kernel.location,
                           cat("--kernel ", kernel.name, " runs this kernel without the host code")});
    throw Error(std::move(diagnostics));
  }
  auto onlyInKernel = [&](const std::string &name) {
    return inKernel(name) && !findArgument(whole.signature, name);
  };
  if (mayStandAlone && (spec.grid || std::ranges::any_of(names, onlyInKernel) ||
                        (!host.hasArguments && overwritesInput(whole.signature, kernel, spec))))
    return alone;
  variant.choices = std::move(choices);
  return whole;
}

Choices exportedEntry(const Description &description, Choices choices) {
  if (description.hosts.empty())
    return choices;
  if (const HostFunction &host = onlyHost(description); host.hasArguments && !host.onlyLaunches)
    choices.kernel = host.name;
  return choices;
}

} // namespace texel
