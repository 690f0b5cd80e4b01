#include "compiler/target/Profiles.h"

#include "compiler/core/support/Files.h"
#include "compiler/core/support/JsonNesting.h"

#include <llvm/Support/JSON.h>

#include <algorithm>
#include <filesystem>

namespace texel {
namespace {

namespace json = llvm::json;

constexpr size_t kMaxGenerations = 100;

/// LLVM gives "[line:column, byte=N]: what".
Error syntaxError(const std::string &name, std::string_view message) {
  SourceLocation at{name};
  size_t colon = message.find(':');
  size_t comma = message.find(',');
  if (size_t end = message.find("]: "); end != std::string_view::npos && colon < comma && comma < end) {
    at.line = parseNumber<uint32_t>(message.substr(1, colon - 1)).value_or(0);
    at.column = parseNumber<uint32_t>(message.substr(colon + 1, comma - colon - 1)).value_or(0);
    message.remove_prefix(end + 3);
  }
  return {at, cat("this is not valid JSON: ", message, "; give a Vulkan Profiles file")};
}

struct ProfilesFile {
  std::string name;
  json::Value root = nullptr;

  explicit ProfilesFile(const Source &source) : name(source.name) {
    std::string text = normalizeText(source.text);
    if (!json::isUTF8(text))
      text = json::fixUTF8(text);
    if (jsonNestsTooDeep(text))
      fail(cat("this JSON nests over ", kMaxJsonNesting, " deep, so it is no Vulkan Profiles file"));
    auto parsed = json::parse(text);
    if (!parsed)
      throw syntaxError(name, llvm::toString(parsed.takeError()));
    root = std::move(*parsed);
    if (!section("profiles") || section("profiles")->empty())
      fail(
          "this file has no \"profiles\"; give a Vulkan Profiles file, or the output of 'vulkaninfo --json'");
  }

  [[noreturn]] void fail(const std::string &message) const { throw Error({name}, message); }

  const json::Object *section(llvm::StringRef key) const {
    return root.getAsObject() ? root.getAsObject()->getObject(key) : nullptr;
  }
  const json::Object *profile(llvm::StringRef key) const { return section("profiles")->getObject(key); }

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const auto &entry : *section("profiles"))
      all.push_back(entry.first.str());
    std::ranges::sort(all);
    return all;
  }
};

std::optional<int64_t> enumeratorValue(std::string_view name) {
  constexpr std::pair<std::string_view, int64_t> values[] = {
      {"VK_SUBGROUP_FEATURE_BASIC_BIT", 0x1},
      {"VK_SUBGROUP_FEATURE_VOTE_BIT", 0x2},
      {"VK_SUBGROUP_FEATURE_ARITHMETIC_BIT", 0x4},
      {"VK_SUBGROUP_FEATURE_BALLOT_BIT", 0x8},
      {"VK_SUBGROUP_FEATURE_SHUFFLE_BIT", 0x10},
      {"VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT", 0x20},
      {"VK_SUBGROUP_FEATURE_CLUSTERED_BIT", 0x40},
      {"VK_SUBGROUP_FEATURE_QUAD_BIT", 0x80},
      {"VK_SAMPLE_COUNT_1_BIT", 1},
      {"VK_SAMPLE_COUNT_2_BIT", 2},
      {"VK_SAMPLE_COUNT_4_BIT", 4},
      {"VK_SAMPLE_COUNT_8_BIT", 8},
      {"VK_SAMPLE_COUNT_16_BIT", 16},
      {"VK_SAMPLE_COUNT_32_BIT", 32},
      {"VK_SAMPLE_COUNT_64_BIT", 64},
      {"VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL", 1},
      {"VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL_KHR", 1},
      {"VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY", 0},
      {"VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY_KHR", 0},
      {"VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE", 2},
      {"VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE_KHR", 2},
      {"VK_SHADER_STAGE_COMPUTE_BIT", 0x20},
      {"VK_SHADER_STAGE_ALL", 0x7FFFFFFF},
      {"VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU", 1},
      {"VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU", 2},
      {"VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU", 3},
      {"VK_PHYSICAL_DEVICE_TYPE_CPU", 4}};
  for (auto [known, value] : values)
    if (known == name)
      return value;
  return parseNumber<int64_t>(name);
}

std::optional<int64_t> numberOf(const json::Value &value) {
  if (auto truth = value.getAsBoolean())
    return *truth;
  if (auto text = value.getAsString())
    return enumeratorValue(*text);
  if (auto number = value.getAsNumber())
    return static_cast<int64_t>(std::clamp(*number, -0x1p62, 0x1p62));
  return std::nullopt;
}

/// A list of flags' names is one mask.
std::vector<int64_t> numbersOf(const json::Value &value) {
  std::vector<int64_t> numbers;
  if (const json::Array *items = value.getAsArray()) {
    for (const json::Value &item : *items) {
      int64_t number = numberOf(item).value_or(0);
      if (item.getAsString() && !numbers.empty())
        numbers.back() |= number;
      else
        numbers.push_back(number);
    }
  } else if (auto number = numberOf(value)) {
    numbers.push_back(*number);
  }
  return numbers;
}

/// A placeholder such as null or "N/A", which would otherwise pass for the core minimum.
bool isMissingLimit(const std::string &name, const json::Value &value) {
  auto text = value.getAsString();
  bool placeholder =
      text ? text->find_first_of("0123456789_") == llvm::StringRef::npos : value.getAsNull().has_value();
  return placeholder && (name.starts_with("max") || name.starts_with("min"));
}

/// Both of two sets of facts hold, or either does.
enum class Join : uint8_t { Both, Either };

void joinProperty(const std::string &name, std::vector<int64_t> &into, const std::vector<int64_t> &other,
                  Join join) {
  bool isMask = name.ends_with("Operations") || name.ends_with("SampleCounts") || name.ends_with("Stages");
  if (name.ends_with("Independence") && !into.empty() && !other.empty()) {
    // From the least freedom to the most, Vulkan's values are 2, 0 and 1.
    bool freer = (other[0] + 1) % 3 > (into[0] + 1) % 3;
    into[0] = freer == (join == Join::Both) ? other[0] : into[0];
    return;
  }
  bool takeLarger = (join == Join::Both) != name.starts_with("min");
  if (into.empty())
    into = other;
  into.resize(std::max(into.size(), other.size()));
  for (size_t i = 0; i < other.size(); ++i) {
    if (isMask)
      into[i] = join == Join::Both ? into[i] | other[i] : into[i] & other[i];
    else
      into[i] = takeLarger ? std::max(into[i], other[i]) : std::min(into[i], other[i]);
  }
}

void addFacts(DeviceFacts &into, const DeviceFacts &other) {
  into.vulkan = std::max(into.vulkan, other.vulkan);
  into.extensions.insert(other.extensions.begin(), other.extensions.end());
  into.features.insert(other.features.begin(), other.features.end());
  for (const auto &[name, values] : other.properties)
    joinProperty(name, into.properties[name], values, Join::Both);
  for (const auto &[format, more] : other.formats) {
    FormatFeatures &features = into.formats[format];
    features = {features.sampled || more.sampled, features.linearFilter || more.linearFilter,
                features.storage || more.storage, features.atomic || more.atomic};
  }
}

/// A device may meet any one of several alternatives, so only what they share is certain.
void keepShared(DeviceFacts &into, const DeviceFacts &other) {
  std::erase_if(into.extensions, [&](const std::string &name) { return !other.extensions.contains(name); });
  std::erase_if(into.features, [&](const std::string &name) { return !other.features.contains(name); });
  std::erase_if(into.properties, [&](const auto &entry) { return !other.properties.contains(entry.first); });
  std::erase_if(into.formats, [&](const auto &entry) { return !other.formats.contains(entry.first); });
  for (auto &[name, values] : into.properties)
    joinProperty(name, values, other.properties.at(name), Join::Either);
  for (auto &[format, features] : into.formats) {
    const FormatFeatures &more = other.formats.at(format);
    features = {features.sampled && more.sampled, features.linearFilter && more.linearFilter,
                features.storage && more.storage, features.atomic && more.atomic};
  }
}

/// Calls `visit(name, value)` for each member that is not itself a struct, however deep.
void forEachMember(const json::Object *object,
                   llvm::function_ref<void(const std::string &, const json::Value &)> visit) {
  if (!object)
    return;
  for (const auto &[key, value] : *object) {
    if (const json::Object *inner = value.getAsObject())
      forEachMember(inner, visit);
    else
      visit(key.str(), value);
  }
}

FormatFeatures readFormat(const json::Object *structs) {
  FormatFeatures features;
  forEachMember(structs, [&](const std::string &name, const json::Value &value) {
    if (name != "optimalTilingFeatures" || !value.getAsArray())
      return;
    for (const json::Value &item : *value.getAsArray()) {
      llvm::StringRef flag = item.getAsString().value_or("");
      flag.consume_front("VK_FORMAT_FEATURE_");
      flag.consume_front("2_");
      flag.consume_back("_KHR");
      features.sampled |= flag == "SAMPLED_IMAGE_BIT";
      features.linearFilter |= flag == "SAMPLED_IMAGE_FILTER_LINEAR_BIT";
      features.storage |= flag == "STORAGE_IMAGE_BIT";
      features.atomic |= flag == "STORAGE_IMAGE_ATOMIC_BIT";
    }
  });
  return features;
}

DeviceFacts readBlock(const ProfilesFile &file, const std::string &profile, const json::Value &reference) {
  auto name = reference.getAsString();
  if (!name)
    file.fail(cat("the \"capabilities\" of the profile '", profile, "' must be names, or lists of names"));
  const json::Object *blocks = file.section("capabilities");
  const json::Object *block = blocks ? blocks->getObject(*name) : nullptr;
  if (!block)
    file.fail(cat("the profile '", profile, "' uses the capabilities '", name->str(),
                  "', which this file does not define; add them under \"capabilities\""));
  for (const char *part : {"extensions", "features", "properties", "formats"})
    if (block->get(part) && !block->getObject(part))
      file.fail(cat("\"", part, "\" of the capabilities '", name->str(), "' must be a JSON object"));

  DeviceFacts facts;
  forEachMember(block->getObject("extensions"), [&](const std::string &extension, const json::Value &) {
    facts.extensions.insert(extension);
  });
  forEachMember(block->getObject("features"), [&](const std::string &feature, const json::Value &value) {
    if (!numberOf(value))
      file.fail(
          cat("the feature '", feature, "' of the capabilities '", name->str(), "' must be true or false"));
    if (numberOf(value) != 0)
      facts.features.insert(feature);
  });
  forEachMember(block->getObject("properties"), [&](const std::string &property, const json::Value &value) {
    if (isMissingLimit(property, value))
      file.fail(cat("the limit '", property, "' of the capabilities '", name->str(), "' must be a number"));
    joinProperty(property, facts.properties[property], numbersOf(value), Join::Both);
  });
  if (const json::Object *formats = block->getObject("formats"))
    for (const FormatInfo &format : allFormats())
      if (const json::Object *structs = formats->getObject(format.vulkanName))
        facts.formats[format.format] = readFormat(structs);
  return facts;
}

Version readVersion(const ProfilesFile &file, const std::string &name, const json::Object &profile) {
  auto parts = split(profile.getString("api-version").value_or(""), '.');
  auto minor = parts.size() >= 2 && parts[0] == "1" ? parseNumber<uint32_t>(parts[1]) : std::nullopt;
  if (!minor)
    file.fail(cat("the profile '", name, "' needs an \"api-version\" such as \"1.1.0\""));
  return {1, *minor};
}

std::optional<ProfilesFile> findBeside(const std::string &path, const std::string &profile) {
  namespace fs = std::filesystem;
  std::error_code error;
  std::set<std::string> candidates;
  for (fs::directory_iterator entry(fs::absolute(path, error).parent_path(), error), end; entry != end;
       entry.increment(error))
    if (extensionOf(entry->path().native()) == "json" && entry->is_regular_file(error))
      candidates.insert(entry->path());
  for (const std::string &candidate : candidates) {
    try {
      Source source{candidate, readFile(candidate, kMaxProfilesBytes)};
      if (normalizeText(source.text).find(profile) == std::string::npos)
        continue;
      if (ProfilesFile file(source); file.profile(profile))
        return file;
    } catch (const Error &) {
      continue; // A neighbour need not be a profiles file.
    }
  }
  return std::nullopt;
}

/// Sums a profile and its ancestors, each once.
class ProfileReader {
public:
  DeviceFacts facts;

  void add(const ProfilesFile &file, const std::string &name) {
    if (std::ranges::count(descent_, name) != 0 || descent_.size() > kMaxGenerations)
      file.fail(cat("the profile '", name, "' is its own ancestor, or has over ", kMaxGenerations,
                    " generations; mend its \"profiles\""));
    if (!seen_.insert(name).second)
      return;
    const json::Object &profile = *file.profile(name);
    facts.vulkan = std::max(facts.vulkan, readVersion(file, name, profile));
    descent_.push_back(name);
    for (const json::Value &parent : listOf(file, name, "profiles"))
      addParent(file, name, parent.getAsString().value_or("").str());
    descent_.pop_back();
    for (const json::Value &entry : listOf(file, name, "capabilities")) {
      const json::Array *alternatives = entry.getAsArray();
      bool several = alternatives && !alternatives->empty();
      DeviceFacts block = readBlock(file, name, several ? alternatives->front() : entry);
      for (size_t i = 1; several && i < alternatives->size(); ++i)
        keepShared(block, readBlock(file, name, (*alternatives)[i]));
      addFacts(facts, block);
    }
  }

private:
  static const json::Array &listOf(const ProfilesFile &file, const std::string &name, const char *key) {
    static const json::Array none;
    const json::Value *value = file.profile(name)->get(key);
    if (value && !value->getAsArray())
      file.fail(cat("\"", key, "\" of the profile '", name, "' must be a list"));
    return value ? *value->getAsArray() : none;
  }

  void addParent(const ProfilesFile &file, const std::string &child, const std::string &parent) {
    if (file.profile(parent))
      add(file, parent);
    else if (auto neighbour = findBeside(file.name, parent))
      add(*neighbour, parent);
    else
      file.fail(cat("the profile '", child, "' builds on '", parent,
                    "', which is missing; put the file that defines it in the same folder"));
  }

  std::vector<std::string> descent_;
  std::set<std::string> seen_;
};

void addSampleCounts(DeviceFacts &facts) {
  for (auto &[format, features] : facts.formats) {
    const FormatInfo &info = infoOf(format);
    const auto &counts = facts.properties[cat("sampledImage",
                                              info.depth         ? "Depth"
                                              : info.isInteger() ? "Integer"
                                                                 : "Color",
                                              "SampleCounts")];
    if (features.sampled && !info.compressed && !counts.empty())
      features.sampleCounts |= static_cast<uint32_t>(counts[0]);
  }
}

} // namespace

std::vector<std::string> profileNames(const Source &file) { return ProfilesFile(file).names(); }

DeviceFacts readProfile(const Source &file, std::string_view profile) {
  ProfilesFile parsed(file);
  std::vector<std::string> names = parsed.names();
  if (profile.empty() && names.size() > 1)
    parsed.fail(cat("this file has several profiles: ", join(names, ", "), "; choose one, as in --target ",
                    file.name, ":", names.front()));
  std::string name(profile.empty() ? names.front() : profile);
  if (!parsed.profile(name))
    parsed.fail(cat("this file defines no profile '", name, "'; it has ", join(names, ", ")));
  ProfileReader reader;
  reader.add(parsed, name);
  reader.facts.name = name;
  addGuarantees(reader.facts);
  addSampleCounts(reader.facts);
  return std::move(reader.facts);
}

} // namespace texel
