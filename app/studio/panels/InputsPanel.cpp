// Parameters, and what each memref holds.
#include "app/model/live/Controls.h"
#include "app/studio/panels/Panels.h"
#include "viewer/image/Patterns.h"

namespace texel {
namespace {

constexpr size_t kMostSliders = 64;

/// True if it changed `value`.
bool editColor(const Argument &parameter, Array &value) {
  std::array<float, 4> channels = {0, 0, 0, 1};
  for (size_t lane = 0; lane < value.element.lanes; ++lane)
    channels[lane] = static_cast<float>(toNumber(value.element, laneBits(value, lane)));
  ImGuiColorEditFlags flags =
      ImGuiColorEditFlags_Float | (value.element.lanes < 4 ? ImGuiColorEditFlags_NoAlpha : 0);
  if (ImGui::ColorButton("##swatch", {channels[0], channels[1], channels[2], channels[3]},
                         flags | ImGuiColorEditFlags_NoTooltip,
                         {ImGui::GetContentRegionAvail().x, ImGui::GetFrameHeight()}))
    ImGui::OpenPopup("picker");
  mark(cat("parameter/", parameter.name));
  if (!ImGui::BeginPopup("picker"))
    return false;
  ImGui::SetNextItemWidth(px(260));
  bool changed =
      ImGui::ColorPicker4("##picker", channels.data(),
                          flags | ImGuiColorEditFlags_HDR | ImGuiColorEditFlags_AlphaBar |
                              ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_NoSmallPreview |
                              ImGuiColorEditFlags_DisplayRGB | ImGuiColorEditFlags_DisplayHex);
  mark("colour picker");
  ImGui::EndPopup();
  for (size_t lane = 0; lane < value.element.lanes; ++lane)
    setLaneBits(value, lane, fromNumber(value.element, channels[lane]));
  return changed;
}

bool editLanes(const Argument &parameter, Array &value) {
  ElementType type = value.element;
  // A matrix keeps its rows; a longer row wraps.
  size_t count = type.lanes * elementCount(value.shape);
  size_t row = value.shape.empty() ? type.lanes : value.shape.back();
  size_t columns = row == 9 ? 3 : std::min<size_t>(row, 4);
  float width = std::floor((ImGui::GetContentRegionAvail().x - (px(3) * static_cast<float>(columns - 1))) /
                           static_cast<float>(columns));
  bool changed = false;
  ImGui::BeginGroup();
  for (size_t lane = 0; lane < std::min(count, kMostSliders); ++lane) {
    std::string name = cat("parameter/", parameter.name, count > 1 ? cat('/', lane) : "");
    double number = toNumber(type, laneBits(value, lane));
    if (lane % row % columns > 0)
      ImGui::SameLine(0, px(3));
    ImGui::SetNextItemWidth(width);
    if (type.bits == 1 ? checkbox("##" + name, number != 0)
                       : slider(name, number, parameter.range, !type.isFloat())) {
      setLaneBits(value, lane, fromNumber(type, type.bits == 1 ? 1 - number : number));
      changed = true;
    }
    tooltip(type.bits == 1 ? "" : "Drag, or Ctrl+click to type. Right-click for the default.");
  }
  if (count > kMostSliders)
    label(cat("and ", count - kMostSliders, " more, which --set gives"));
  ImGui::EndGroup();
  return changed;
}

void drawParameter(Ui &ui, const Signature &signature, uint32_t index) {
  const Argument &parameter = signature.arguments[index];
  Session &session = ui.work.session;
  bool set = entryOf(session.inputs.values, signature, parameter).has_value();
  Array value;
  try {
    value = parameterValue(signature, index, session.inputs,
                           session.b().outcome ? session.b().outcome->order.feeds : Feeds{}, true);
  } catch (const Error &) {
    // The run reports a value that no longer suits the type; the control must still be there to mend it.
    value = zeroArray(parameter.element, parameter.shape);
  }
  ImGui::BeginGroup();
  property(parameter.name, typeOf(parameter), set ? color::kText : color::kDim);
  bool isColor = parameter.color && parameter.element.isFloat() && parameter.element.lanes >= 3;
  if (parameter.feed != Feed::None && !set)
    label(elided(cat(valueToString(value), "  (", parameter.feed, ')'), ImGui::GetContentRegionAvail().x));
  else if (isColor ? editColor(parameter, value) : editLanes(parameter, value))
    setEntry(session.inputs.values, signature, parameter, valueToString(value));
  ImGui::EndGroup();
  if (ImGui::IsItemClicked(ImGuiMouseButton_Right))
    setEntry(session.inputs.values, signature, parameter, std::nullopt);
}

void drawSourceControl(Ui &ui, const Signature &signature, const Argument &memref) {
  std::string path = entryOf(ui.work.session.inputs.files, signature, memref).value_or("");
  bool startsAsZero = memref.written || memref.previousOf;
  std::string shown = path.starts_with(kPatternPrefix) ? path.substr(kPatternPrefix.size())
                      : !path.empty()                  ? fileNameOf(path)
                      : startsAsZero                   ? "none"
                                                       : std::string(patterns().front().name);
  property("Source", "A file, which can also be dropped on the window, or a built-in pattern");
  std::optional<size_t> chosen = picker(cat("input/", memref.name), shown, [&] {
    std::vector<Option> options = {{"File…"}};
    for (const Pattern &pattern : patterns())
      options.push_back({std::string(pattern.name), std::string(pattern.description)});
    if (startsAsZero)
      options.push_back({"none", "It starts as zero"});
    return options;
  });
  auto use = [&ui, signature, index = &memref - signature.arguments.data()](const std::string &file) {
    setInput(ui.work.session.inputs, signature, signature.arguments[index], file);
  };
  if (chosen == 0U)
    ui.chooseFile({cat("Choose the input ", memref.name),
                   "Open",
                   "",
                   {std::begin(kLoadedExtensions), std::end(kLoadedExtensions)},
                   use});
  else if (chosen)
    use(*chosen > patterns().size() ? "" : cat(kPatternPrefix, patterns()[*chosen - 1].name));
}

void drawSizeControl(Ui &ui, const Signature &signature, uint32_t index) {
  const Argument &memref = signature.arguments[index];
  InputSpec &spec = ui.work.session.inputs;
  std::string path = entryOf(spec.files, signature, memref).value_or("");
  if (std::ranges::count(memref.shape, kDynamic) == 0 || (!path.empty() && !path.starts_with(kPatternPrefix)))
    return;
  const Shape &shape = shapeOf(ui.build()->loaded->inputs.arguments[index]);
  property("Size");
  std::optional<std::string> typed =
      field(cat("size/", memref.name),
            join(entryOf(spec.sizes, signature, memref).value_or(std::vector<uint32_t>{}), "x"),
            join(Shape(shape.rbegin(), shape.rend()), "x"));
  if (typed)
    ui.work.notices.attempt(Cause::Input, [&] {
      InputSpec parsed;
      if (!typed->empty())
        std::ranges::find(inputFlags(), "--size", &InputFlag::name)
            ->apply(parsed, cat(memref.name, '=', *typed));
      setEntry(spec.sizes, signature, memref, entryOf(parsed.sizes, signature, memref));
    });
}

void drawFormatControl(Ui &ui, const Signature &signature, const Argument &image) {
  Choices &choices = ui.work.session.choices;
  bool set = entryOf(choices.formats, signature, image).has_value();
  property("Format", "Another format changes results", set ? color::kWarning : color::kDim);
  std::optional<size_t> chosen = picker(cat("format/", image.name), nameOf(image.format), [&] {
    std::vector<Option> options = {{"as written"}};
    for (const FormatInfo &info : allFormats())
      options.push_back({cat(info.format), "",
                         whyNotFormat(image, info.format, ui.build()->target(), choices.unsupported)});
    return options;
  });
  if (chosen)
    setEntry(choices.formats, signature, image,
             *chosen == 0 ? std::nullopt : std::optional(allFormats()[*chosen - 1].format));
}

void drawMemref(Ui &ui, const Program &program, uint32_t index) {
  const Signature &signature = program.signature;
  const Argument &memref = signature.arguments[index];
  if (memref.role == ArgumentRole::Log)
    return;
  heading(memref.name);
  ImGui::SameLine();
  if (memref.role == ArgumentRole::Result)
    return text("result", color::kFaint);
  text(memref.previousOf ? "previous frame"
       : !memref.written ? "input"
       : memref.read     ? "input and output"
                         : "output",
       color::kFaint);
  if (memref.read || !memref.written)
    drawSourceControl(ui, signature, memref);
  drawSizeControl(ui, signature, index);
  if (memref.kind != ArgumentKind::Image)
    return;
  drawFormatControl(ui, signature, memref);
  if (!signature.isPipeline && !program.kernels.empty())
    for (const ImageDecision &decision : program.kernels.front().images)
      if (decision.argument == index)
        drawModeControl(ui, program.kernels.front(), decision, "Mode");
  if (std::set<std::string> &mips = ui.work.session.inputs.mips;
      memref.sampled && !memref.mips && !memref.written) {
    property("");
    if (checkbox("Make mip levels", mips.contains(memref.name)) && mips.erase(memref.name) == 0)
      mips.insert(memref.name);
  }
}

} // namespace

void drawInputs(Ui &ui) {
  if (ui.build() == nullptr)
    return placeholder("The kernel's arguments appear once it compiles.");
  const Program &program = ui.build()->program;
  const std::vector<Argument> &arguments = program.signature.arguments;
  for (bool parameters : {true, false})
    for (uint32_t index = 0; index < arguments.size(); ++index) {
      if ((arguments[index].kind == ArgumentKind::Parameter) != parameters)
        continue;
      ImGui::PushID(static_cast<int>(index));
      if (parameters)
        drawParameter(ui, program.signature, index);
      else
        drawMemref(ui, program, index);
      ImGui::PopID();
    }
}

} // namespace texel
