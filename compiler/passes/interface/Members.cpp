#include "compiler/passes/interface/Members.h"

namespace texel {
namespace {

constexpr uint32_t kVectorBytes = 16;

struct Extent {
  uint64_t size = 0;
  uint64_t alignment = 1;
};

uint64_t endOf(const Member &member) {
  return member.offset + (member.levels.empty() ? elementTypeOf(member.element)->bytes()
                                                : uint64_t{member.levels[0].count} * member.levels[0].stride);
}

/// `lights.colour` and `lights.range` are `colour` and `range` of `lights`.
std::optional<Member> arrayOfStructs(std::span<const Member> fields) {
  const Member &first = fields.front();
  if (first.levels.empty())
    return std::nullopt;
  Member array{StringRef(first.name).split('.').first.str(), first.offset, {first.levels[0]}};
  for (Member field : fields) {
    if (field.levels.empty() || field.levels[0] != first.levels[0])
      return std::nullopt;
    field.levels.erase(field.levels.begin());
    field.offset -= first.offset;
    if (field.name.starts_with(array.name + "."))
      field.name.erase(0, array.name.size() + 1);
    array.members.push_back(std::move(field));
  }
  std::optional<std::vector<Member>> nested = nestMembers(std::move(array.members));
  if (!nested)
    return std::nullopt;
  array.members = std::move(*nested);
  return array;
}

std::optional<Extent> extentOfStruct(const std::vector<Member> &members, Packing packing, bool allowsGaps);

std::optional<Extent> extentOfMember(const Member &member, Packing packing) {
  uint64_t bytes = member.element ? elementTypeOf(member.element)->bytes() : 0;
  std::optional<Extent> extent = member.element ? Extent{bytes, llvm::PowerOf2Ceil(bytes)}
                                                : extentOfStruct(member.members, packing, false);
  for (ArrayLevel level : llvm::reverse(member.levels)) {
    if (extent && packing == Packing::Std140)
      extent->alignment = kVectorBytes;
    if (!extent || level.stride != llvm::alignTo(extent->size, extent->alignment))
      return std::nullopt;
    extent->size = uint64_t{level.count} * level.stride;
  }
  return extent;
}

std::optional<Extent> extentOfStruct(const std::vector<Member> &members, Packing packing, bool allowsGaps) {
  Extent whole;
  for (const Member &member : members) {
    std::optional<Extent> own = extentOfMember(member, packing);
    if (!own || member.offset % own->alignment != 0 || member.offset < whole.size ||
        (!allowsGaps && member.offset != llvm::alignTo(whole.size, own->alignment)))
      return std::nullopt;
    whole = {member.offset + own->size, std::max(whole.alignment, own->alignment)};
  }
  return whole;
}

} // namespace

Member Member::of(const Field &field, Type element, Value memref) {
  Member member{field.name, field.offset, {}, element, memref};
  for (auto [count, stride] : llvm::zip(field.shape, field.strides))
    member.levels.push_back({static_cast<uint32_t>(count), stride});
  return member;
}

std::optional<std::vector<Member>> nestMembers(std::vector<Member> members) {
  std::ranges::sort(members, {}, &Member::offset);
  std::vector<Member> nested;
  for (auto first = members.begin(); first != members.end();) {
    auto last = std::find_if(first + 1, members.end(),
                             [&](const Member &other) { return other.offset >= endOf(*first); });
    std::optional<Member> member = last == first + 1 ? *first : arrayOfStructs({first, last});
    if (!member)
      return std::nullopt;
    nested.push_back(std::move(*member));
    first = last;
  }
  return nested;
}

std::optional<uint32_t> packedSizeOf(const std::vector<Member> &members, Packing packing) {
  std::optional<Extent> extent = extentOfStruct(members, packing, true);
  return extent ? std::optional<uint32_t>(extent->size) : std::nullopt;
}

} // namespace texel
