#include "compiler/passes/spirv/LabelTable.h"

#include "compiler/frontend/Labels.h"

namespace texel {
namespace {

class LabelTaker {
public:
  ValueLabels table;
  /// A listing's lines are those of this file alone, and not of what it includes.
  StringAttr file;

  /// In the order in which the serialiser writes Texel's blocks.
  void takeFrom(Region &region) {
    for (Block &block : region) {
      for (BlockArgument phi : block.isEntryBlock() ? Block::BlockArgListType() : block.getArguments())
        table.phis.push_back(lineOf(placeFor(phi.getLoc())));
      for (Operation &op : block) {
        op.setLoc(placeFor(op.getLoc()));
        if (op.getName().getStringRef() == "spirv.FunctionCall")
          table.calls.push_back(lineOf(op.getLoc()));
        for (Region &inner : op.getRegions())
          takeFrom(inner);
      }
    }
  }

private:
  static ValueLabels::Line lineOf(Location location) {
    auto place = dyn_cast<FileLineColLoc>(location);
    return place ? ValueLabels::Line{place.getLine(), place.getColumn()} : ValueLabels::Line{};
  }

  Location placeFor(Location location) {
    auto [entry, isNew] = places_.try_emplace(location, location);
    if (!isNew)
      return entry->second;
    Label label = Label::of(location);
    auto place = dyn_cast<FileLineColLoc>(label.place);
    if (!place)
      return location;
    size_t column = 0;
    if (location != label.place) {
      column = table.labels.size();
      table.labels.push_back({label.names.empty() ? "" : label.names[0].str(),
                              !label.names.empty() && !label.madeUp,
                              {},
                              label.returnedBy});
      for (ArrayAttr helper : label.helpers)
        table.labels.back().helpers.push_back(numberOf(helper));
    }
    return entry->second = FileLineColLoc::get(place.getFilename(),
                                               place.getFilename() == file ? place.getLine() : 0, column);
  }

  uint32_t numberOf(ArrayAttr helper) {
    auto [entry, isNew] = helpers_.try_emplace(helper, table.helpers.size());
    if (isNew) {
      HelperText text = textOf(helper);
      table.helpers.push_back({text.name, text.comment, text.parameters});
    }
    return entry->second;
  }

  DenseMap<Location, Location> places_;
  DenseMap<Attribute, uint32_t> helpers_;
};

} // namespace

ValueLabels takeLabels(Operation *spirvModule) {
  LabelTaker taker;
  if (auto start = spirvModule->getLoc()->findInstanceOf<FileLineColLoc>())
    taker.file = start.getFilename();
  // Column 0 is for what has no label.
  taker.table.labels.emplace_back();
  taker.takeFrom(spirvModule->getRegion(0));
  return std::move(taker.table);
}

} // namespace texel
