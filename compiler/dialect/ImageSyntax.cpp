// `#texel.image<...>`, as sources write it.
#include "compiler/dialect/Texel.h"

namespace texel {
namespace {

template <class E> ParseResult parseSetting(AsmParser &parser, StringRef key, std::optional<E> &value) {
  SMLoc at = parser.getCurrentLocation();
  if (value)
    return parser.emitError(at) << "'" << key << "' is given twice";
  StringRef word;
  if (succeeded(parser.parseOptionalKeyword(&word)))
    value = fromName<E>(word);
  if (!value)
    return parser.emitError(at) << "unknown " << key << " '" << word << "'; use one of "
                                << join(spellings(E{}), ", ");
  return success();
}

} // namespace

Attribute ImageAttr::parse(AsmParser &parser, Type) {
  std::optional<ImageMode> mode;
  std::optional<Format> format;
  std::optional<Edge> edge;
  std::optional<ImageKind> kind;
  std::optional<Filter> filter;
  auto parseOne = [&]() -> ParseResult {
    SMLoc at = parser.getCurrentLocation();
    StringRef key;
    if (parser.parseKeyword(&key) || parser.parseEqual())
      return failure();
    if (key == "mode")
      return parseSetting(parser, key, mode);
    if (key == "format")
      return parseSetting(parser, key, format);
    if (key == "edge")
      return parseSetting(parser, key, edge);
    if (key == "kind")
      return parseSetting(parser, key, kind);
    if (key == "filter")
      return parseSetting(parser, key, filter);
    return parser.emitError(at) << "unknown setting '" << key
                                << "'; #texel.image takes mode, format, edge, kind and filter";
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::OptionalLessGreater, parseOne))
    return {};
  return get(parser.getContext(), mode.value_or(ImageMode::Auto), format, edge,
             kind.value_or(ImageKind::Plain), filter);
}

void ImageAttr::print(AsmPrinter &printer) const {
  std::vector<std::string> settings;
  if (getMode() != ImageMode::Auto)
    settings.push_back(cat("mode = ", getMode()));
  if (getFormat())
    settings.push_back(cat("format = ", *getFormat()));
  if (getEdge())
    settings.push_back(cat("edge = ", *getEdge()));
  if (getKind() != ImageKind::Plain)
    settings.push_back(cat("kind = ", getKind()));
  if (getFilter())
    settings.push_back(cat("filter = ", *getFilter()));
  if (!settings.empty())
    printer << "<" << join(settings, ", ") << ">";
}

} // namespace texel
