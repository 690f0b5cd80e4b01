// A shader's descriptors, blocks and specialisation constants, as the kernel's arguments.
#pragma once

#include "compiler/import/Import.h"
#include "compiler/import/glsl/Glslang.h"
#include "compiler/import/spirv/Survey.h"

#include <functional>

namespace texel::importer {

/// An image, a sampler or a storage block; or an array of them.
struct Resource {
  std::string name;
  /// The first of those that share its slot.
  Id variable = 0;
  std::vector<Id> aliases;
  BindingKind kind = BindingKind::StorageBuffer;
  uint32_t set = 0;
  uint32_t binding = 0;
  /// The block, or the OpTypeImage.
  Id type = 0;
  /// An array's length, or 0.
  uint32_t count = 0;
  /// One for each element; none for a sampler.
  Values memrefs;
  bool isUsed = false;
  bool isWritten = false;
  bool isCoherent = false;
  bool isVolatile = false;
  /// Whether a block is an array of words; or one of vectors, with a dimension for their lanes.
  bool isWords = false;
  bool isByLanes = false;

  // Images.
  std::optional<Format> format;
  ImageKind imageKind = ImageKind::Plain;
  bool isSigned = false;
  /// The settings of the argument's own view: those of its first use.
  std::optional<std::string> view;
  /// The aliases of its other views, by their settings.
  std::map<std::string, std::string> otherViews;
  /// Its sampler, where that is apart.
  const Resource *partner = nullptr;
  /// Of a sampler, or an image that has one, once it has been used.
  std::optional<Sampler> sampler;

  bool isBlock() const { return kind == BindingKind::StorageBuffer || kind == BindingKind::UniformBuffer; }
};

/// What the source says that SPIR-V has lost, by the parameter's name.
using ParameterAttributes = std::map<std::string, std::string>;

class Resources {
public:
  /// It renumbers the bindings that Vulkan could not tell apart.
  Resources(Module &module, const Types &types, const Survey &survey, Id entry, const Choices &choices,
            Draft &draft, Routine &kernel);

  /// The leaves of each parameter and block, and the memrefs of each resource, in the kernel.
  const std::map<Id, Values> &values() const { return values_; }
  /// Null if it is none. Throws a Refusal for one that could not be declared.
  Resource *find(Id variable);
  /// The first that is written.
  const Resource *firstWritten() const;

  /// How `image` is filtered through `sampler`, which may be itself.
  Sampler samplerFor(Resource &image, Resource &sampler, bool compares);
  /// The alias of a view of an image other than its own, for settings such as `edge = clamp`.
  std::string otherView(Resource &image, const std::string &settings);

  /// Once the kernel is raised and tidied: completes its arguments, and describes them.
  void finish(const ParameterAttributes &attributes, const InitialValues &initial, ImportedShader &shader);

  std::vector<Refusal> warnings;

private:
  /// A uniform block, or the push constants.
  struct ParameterBlock {
    Id variable = 0;
    std::string name;
    std::optional<std::array<uint32_t, 2>> slot;
    size_t firstArgument = 0;
  };

  Resource describe(Id variable) const;
  void settleSlots(std::vector<Resource> &resources);
  void declare(Resource described);
  Type imageType(Resource &image);
  std::string viewType(const Resource &image, const std::string &settings) const;
  std::string newAlias(const std::string &name);
  Type blockType(Resource &block) const;
  std::string blockName(const Resource &block) const;
  bool fitsParameters(Id type) const;
  void declareParameters(Id variable, const Resource *block);
  void declareSpecialisations();
  KernelArgument &addArgument(const Type &type, const std::string &name, const std::string &owner = "");
  void finishResource(Resource &resource, ImportedShader &shader);
  void finishBlock(const ParameterBlock &block, ImportedShader &shader) const;

  Module &module_;
  const Types &types_;
  const Survey &survey_;
  Id entry_;
  const Choices &choices_;
  Draft &draft_;
  Routine &kernel_;
  std::deque<Resource> resources_;
  std::map<Id, Resource *> byVariable_;
  std::map<Id, std::string> refused_;
  std::map<Id, Values> values_;
  std::vector<ParameterBlock> blocks_;
  std::vector<ShaderParameter> specialisations_;
  std::set<std::string> names_;
};

/// Gives the specialisation constants that share an id one default, which `--set` may have chosen.
void settleSpecialisations(Module &module, const std::map<std::string, std::string> &given);

} // namespace texel::importer
