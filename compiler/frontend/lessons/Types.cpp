#include "compiler/frontend/lessons/Mistake.h"

namespace texel::lessons {
namespace {

bool isVector(StringRef type) { return type.starts_with("vector<"); }

/// A vector's or a memref's element; any other type itself.
StringRef elementOf(StringRef type) {
  auto parts = match("^(vector|memref)<([0-9?]+x)*(vector<[^>]*>|[a-z0-9]+)", type);
  return parts.empty() ? type : parts[3];
}

bool isFloat(StringRef type) { return !match("^b?f[0-9]+$", type).empty(); }
bool isInteger(StringRef type) { return type != "i1" && !match("^i[0-9]+$", type).empty(); }

/// As `arith.constant` takes a number for a type; empty if it cannot be of that type.
std::string literalFor(StringRef number, StringRef type) {
  StringRef lane = elementOf(type);
  std::string text = number.str();
  if (isFloat(lane) && !number.contains('.'))
    text += ".0";
  else if (!isFloat(lane) && !number.split('.').second.ltrim('0').empty())
    return "";
  else if (!isFloat(lane))
    text = number.split('.').first;
  return isVector(type) ? cat("dense<", text, ">") : text;
}

/// That of the operand at the error; empty if the line does not say.
StringRef typeOfOperand(const Mistake &mistake) {
  StringRef operation = mistake.operation();
  StringRef before = mistake.before();
  StringRef types = mistake.types();
  if (before.count('(') > before.count(')'))
    return "";
  if (before.count('[') > before.count(']') || operation == "memref.dim" || operation == "scf.for")
    return operation == "scf.for" && !types.empty() ? types : "index";
  if (operation == "memref.store")
    return elementOf(mistake.resolve(types));
  if (operation == "vector.from_elements")
    return elementOf(mistake.resolve(types));
  if (operation == "vector.broadcast" || operation == "vector.insert")
    return before.contains(',') ? "" : mistake.resolve(types.split(' ').first);
  if (!operation.starts_with("arith.") && !operation.starts_with("math.") &&
      !operation.starts_with("texel.") && operation != "scf.yield")
    return "";
  if (types.contains(','))
    return mistake.rest().contains(", %") || operation == "scf.yield" ? "" : types.rsplit(", ").second;
  types = mistake.resolve(types.split(" to ").first);
  return types.starts_with("memref") ? "" : types;
}

bool teachLiteralOperand(Mistake &mistake) {
  auto found = match("^-?[0-9]+(\\.[0-9]*)?([eE][-+]?[0-9]+)?", mistake.rest());
  if (found.empty() || !mistake.message().contains("expected SSA operand"))
    return false;
  StringRef number = found[0];
  mistake.pointAt(number);
  StringRef type = typeOfOperand(mistake);
  std::string literal =
      type.empty() || (!found[2].empty() && found[1].empty()) ? "" : literalFor(number, type);
  if (literal.empty())
    return mistake.add(cat("a number cannot be an operand: define it first, with arith.constant"));

  std::string constant = cat("arith.constant ", literal, " : ", type);
  for (StringRef name : valuesInScope(mistake))
    for (StringRef line : llvm::reverse(mistake.lines().first(mistake.lineIndex())))
      if (wordAt(line.ltrim()) == name) {
        if (line.split('=').second.trim() != constant)
          break;
        mistake.add(cat("a number cannot be an operand: use ", name, ", the arith.constant above"));
        return mistake.offer(number, name.str());
      }
  std::string wanted = cat("%c", number.contains('.') ? number.rtrim('0').rtrim('.') : number);
  std::ranges::replace(wanted, '.', '_');
  std::ranges::replace(wanted, '-', 'm');
  std::erase(wanted, '+');
  std::string name =
      mistake.freshName(wanted + (isFloat(elementOf(type)) && !StringRef(wanted).contains('_') ? "f" : ""));
  mistake.add(cat("a number cannot be an operand: define ", name, " = ", constant, " first"));
  return mistake.offerValue(number, name, {cat(name, " = ", constant)});
}

bool teachConstant(Mistake &mistake) {
  StringRef message = mistake.message();
  if (message.starts_with("floating point value not valid"))
    mistake.moveToLineBefore();
  else if (!message.contains("integer literal") && !message.contains("invalid kind of attribute") &&
           !message.contains("expected floating-point elements") &&
           !message.contains("expected integer elements"))
    return false;
  auto parts = match("(arith.constant|texel.default =) +(dense<)?(\\[[^:]*]|[-0-9.eE+]+)(>?) *: "
                     "*(vector<[^>]*>|[!A-Za-z0-9_]+)",
                     mistake.line());
  if (parts.empty())
    return false;
  StringRef typed(parts[3].begin() - parts[2].size(), parts[2].size() + parts[3].size() + parts[4].size());
  StringRef type = mistake.resolve(parts[5]);
  mistake.pointAt(typed);
  std::vector<std::string> lanes;
  for (StringRef number : split(parts[3].trim("[]"), ','))
    lanes.push_back(literalFor(number.trim(), elementOf(type)));
  if (llvm::is_contained(lanes, ""))
    return mistake.add(cat(type, " holds whole numbers; a fraction needs f32"));
  std::string right = parts[3].starts_with("[") ? cat("[", join(lanes, ", "), "]") : lanes[0];
  right = isVector(type) ? cat("dense<", right, ">") : right;
  if (right == typed || parts[3].count('[') > 1)
    return false;
  mistake.restate(cat("write ", typed, " as ", right, ": ",
                      isVector(type) && parts[2].empty()
                          ? "a vector constant is dense<…>, with one value for all lanes or a list"
                      : isFloat(elementOf(type)) ? "a float needs a point"
                                                 : "an integer has no point"));
  return mistake.offer(typed, right);
}

/// The operations that turn `value` into `name`; none if there are several ways, or none.
std::vector<std::string> conversion(const Mistake &mistake, StringRef value, const std::string &name,
                                    StringRef from, StringRef to) {
  auto cast = [](StringRef result, StringRef operation, StringRef operand, StringRef source,
                 StringRef target) {
    return cat(result, " = ", operation, " ", operand, " : ", source, " to ", target);
  };
  if (isVector(to) && elementOf(to) == from)
    return {cast(name, "vector.broadcast", value, from, to)};
  if ((from == "index" && isInteger(to)) || (to == "index" && isInteger(from)))
    return {cast(name, "arith.index_cast", value, from, to)};
  if (isInteger(from) && isFloat(to))
    return {cast(name, "arith.sitofp", value, from, to)};
  std::string word = mistake.freshName(cat(value, "_i32"));
  if (from == "index" && isFloat(to))
    return {cast(word, "arith.index_cast", value, from, "i32"), cast(name, "arith.sitofp", word, "i32", to)};
  if (isFloat(from) && to == "index")
    return {cast(word, "arith.fptosi", value, from, "i32"), cast(name, "arith.index_cast", word, "i32", to)};
  return {};
}

bool teachMismatch(Mistake &mistake) {
  auto parts = match("^use of value '([^']*)' expects different type than prior uses: '(.*)' vs '(.*)'$",
                     mistake.message());
  StringRef value = wordAt(mistake.rest());
  if (parts.empty() || value != parts[1])
    return false;
  std::string wanted = parts[2].str();
  std::string actual = parts[3].str();
  if (actual.starts_with("memref") && wanted.starts_with("memref")) {
    for (StringRef line : llvm::reverse(mistake.lines().first(mistake.lineIndex())))
      if (size_t at = line.find(cat(value, ": !")); at != StringRef::npos) {
        StringRef alias = wordAt(line.substr(at + value.size() + 2));
        mistake.add(cat("the type after the colon must be that of ", value, ", which is ", alias));
        return !mistake.types().starts_with("!") || mistake.types() != wordAt(mistake.types()) ||
               mistake.offer(mistake.types(), alias.str());
      }
    return mistake.add(cat("the type after the colon must be that of ", value));
  }
  std::string name = mistake.freshName(cat(
      llvm::isDigit(value.back()) && llvm::isDigit(value[1]) ? cat("%v", value.drop_front()) : value.str(),
      "_", isVector(wanted) ? "lanes" : wanted));
  std::vector<std::string> steps = conversion(mistake, value, name, actual, wanted);
  std::string fact =
      cat("use of value '", value, "' expects different type: it is ", actual, " where ", wanted, " belongs");
  if (!steps.empty()) {
    mistake.restate(cat(fact, ": convert it first, with ", join(steps, " and ")));
    // A fraction can be rounded in several ways.
    return (isFloat(actual) && wanted == "index") || mistake.offerValue(value, name, steps);
  }
  return mistake.restate(cat(
      fact, wanted == "i1" ? ": compare it first, with arith.cmpf or arith.cmpi"
            : isVector(actual) && isVector(wanted)
                ? (elementOf(actual) == elementOf(wanted)
                       ? ": choose lanes with vector.shuffle, or build it with vector.from_elements"
                       : ": convert its lanes first")
            : isVector(actual) ? ": take a lane with vector.extract, or end the line with the vector's type"
            : isFloat(actual) && isInteger(wanted) ? ": convert it first, with arith.fptosi"
            : isFloat(actual) && isFloat(wanted)   ? ": convert it first, with arith.extf or arith.truncf"
                                                   : ""));
}

/// `arith.addi` on floats, and a conversion between index and float.
bool teachOperandKind(Mistake &mistake) {
  auto parts = match("^'(arith|math)\\.([a-z_]+)' op (operand|result) #[0-9] must be .*, but got '(.*)'$",
                     mistake.message());
  if (parts.empty())
    return false;
  if (mistake.types().contains(" to "))
    return mistake.types().contains("index") &&
           mistake.add("no one operation converts between index and a float: go through i32, with "
                       "arith.index_cast and arith.sitofp or arith.fptosi");
  constexpr std::pair<StringLiteral, StringLiteral> kPairs[] = {
      {"addf", "addi"},      {"subf", "subi"},     {"mulf", "muli"},     {"divf", "divsi"},
      {"remf", "remsi"},     {"absf", "absi"},     {"minnumf", "minsi"}, {"maxnumf", "maxsi"},
      {"minimumf", "minsi"}, {"maximumf", "maxsi"}};
  bool onFloats = isFloat(elementOf(parts[4]));
  for (auto [real, whole] : kPairs)
    if (parts[2] == (onFloats ? whole : real)) {
      std::string right = cat(parts[1], ".", onFloats ? real : whole);
      mistake.add(cat("for ", onFloats ? "floats" : "integers", " it is ", right));
      return mistake.operation().empty() || mistake.offer(mistake.operation(), right);
    }
  return false;
}

} // namespace

bool teachTypes(Mistake &mistake) {
  return teachLiteralOperand(mistake) || teachConstant(mistake) || teachMismatch(mistake) ||
         teachOperandKind(mistake);
}

} // namespace texel::lessons
