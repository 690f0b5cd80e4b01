#include "compiler/frontend/lessons/Mistake.h"

#include "llvm/ADT/StringSwitch.h"

namespace texel::lessons {
namespace {

/// Those that are fewest slips of the finger away, if that is few for a word so long.
std::vector<StringRef> nearest(StringRef typed, ArrayRef<StringRef> names, size_t mostSlips) {
  std::vector<StringRef> best;
  for (StringRef name : names) {
    // Swapped letters are one slip.
    bool swapped = name.size() == typed.size() && std::ranges::is_permutation(name, typed);
    size_t slips = typed.edit_distance_insensitive(name, true, mostSlips + 2);
    slips -= swapped && slips == 2 ? 1 : 0;
    if (slips > mostSlips || llvm::is_contained(best, name))
      continue;
    if (std::exchange(mostSlips, slips) != slips)
      best.clear();
    best.push_back(name);
  }
  return best;
}

bool suggest(Mistake &mistake, StringRef typed, ArrayRef<StringRef> best) {
  if (best.empty())
    return false;
  mistake.add(cat("did you mean ", join(best.take_front(3), " or "), "?"));
  return best.size() > 1 || mistake.offer(typed, best[0].str());
}

bool suggestNearest(Mistake &mistake, StringRef typed, ArrayRef<StringRef> names) {
  return suggest(mistake, typed, nearest(typed, names, std::max<size_t>(typed.size() / 2, 1)));
}

/// The aliases or functions that lines which start so declare.
std::vector<StringRef> declared(const Mistake &mistake, StringRef start) {
  std::vector<StringRef> names;
  for (StringRef line : mistake.lines())
    if (line = line.ltrim(); line.starts_with(start))
      names.push_back(wordAt(start.size() == 1 ? line : line.substr(line.find('@'))));
  return names;
}

/// The nearest line that defines a value, from 1; 0 if none does.
size_t lineDefining(const Mistake &mistake, StringRef name) {
  auto defines = [&](StringRef line) { return wordAt(line.ltrim()) == name && line.contains('='); };
  auto endsFunction = [](StringRef line) { return line.contains(".func "); };
  for (ptrdiff_t step : {-1, 1})
    for (size_t i = mistake.lineIndex(); i < mistake.lines().size() && !endsFunction(mistake.lines()[i]);
         i += step)
      if (defines(mistake.lines()[i]))
        return i + 1;
  return 0;
}

bool teachValue(Mistake &mistake) {
  StringRef name = wordAt(mistake.rest());
  std::vector<StringRef> scope = valuesInScope(mistake);
  mistake.restate(cat(mistake.message(), " ", name));
  if (auto [whole, lanes] = name.rsplit('.'); llvm::is_contained(scope, whole) && !lanes.empty() &&
                                              lanes.find_first_not_of("xyzwrgba") == StringRef::npos)
    return mistake.add(lanes.size() > 1
                           ? cat("take lanes with vector.shuffle ", whole, ", ", whole, " […]")
                           : cat("take a lane with vector.extract ", whole, "[",
                                 StringRef("xyzwrgba").find(lanes) % 4, "] : f32 from vector<…>"));
  if (size_t line = lineDefining(mistake, name); line != 0 && line <= mistake.lineIndex())
    return mistake.add(cat("the one of line ", line,
                           " ends with its region. Hand it out with scf.yield, as a "
                           "result of the scf.if or scf.for"));
  return suggestNearest(mistake, name, scope) || mistake.add("nothing of that name is in scope");
}

/// What GLSL, HLSL or an older MLIR calls an operation.
StringRef operationCalled(StringRef name, bool onIntegers) {
  auto either = [&](StringRef real, StringRef whole) { return onIntegers ? whole : real; };
  return llvm::StringSwitch<StringRef>(name)
      .Case("add", either("arith.addf", "arith.addi"))
      .Case("sub", either("arith.subf", "arith.subi"))
      .Case("mul", either("arith.mulf", "arith.muli"))
      .Cases({"div", "divi"}, either("arith.divf", "arith.divsi"))
      .Cases({"rem", "mod", "remi"}, either("arith.remf", "arith.remsi"))
      .Cases({"min", "minf", "mini"}, either("arith.minnumf", "arith.minsi"))
      .Cases({"max", "maxf", "maxi"}, either("arith.maxnumf", "arith.maxsi"))
      .Case("cmp", either("arith.cmpf", "arith.cmpi"))
      .Case("abs", either("math.absf", "math.absi"))
      .Case("neg", "arith.negf")
      .Case("pow", "math.powf")
      .Case("inversesqrt", "math.rsqrt")
      .Case("lerp", "texel.mix")
      .Case("frac", "texel.fract")
      .Case("const", "arith.constant")
      .Case("splat", "vector.broadcast")
      .Cases({"imageLoad", "texelFetch", "load"}, "memref.load")
      .Cases({"imageStore", "store"}, "memref.store")
      .Cases({"texture", "textureLod"}, "texel.sample")
      .Case("imageSize", "memref.dim")
      .Default("");
}

std::vector<StringRef> operationsLike(Mistake &mistake, StringRef typed) {
  StringRef last = typed.contains('.') ? typed.split('.').second : typed;
  if (StringRef known = operationCalled(last, !match("(^|x)(i[0-9]+|index)>?$", mistake.types()).empty());
      !known.empty())
    return {known};
  MLIRContext &context = mistake.context();
  for (StringRef dialect : {"texel", "math", "arith", "vector", "memref", "scf", "gpu"})
    if (auto found = RegisteredOperationName::lookup(cat(dialect, ".", last), &context))
      return {found->getStringRef()};
  std::vector<StringRef> all;
  for (RegisteredOperationName each : context.getRegisteredOperations())
    if (each.getDialectNamespace() != "spirv")
      all.push_back(each.getStringRef());
  return nearest(typed, all, last.size() > 4 ? 2 : 1);
}

bool teachOperation(Mistake &mistake, StringRef typed) {
  StringRef after = mistake.rest().drop_front(typed.size()).ltrim();
  if (typed == "return")
    return mistake.restate("return must end the function's own body; put the rest of it under an scf.if with "
                           "the opposite condition");
  if (!typed.contains('.') && after.starts_with("=")) {
    mistake.restate(cat("a value's name starts with %: write %", typed));
    return mistake.offer(typed, cat("%", typed));
  }
  if (auto parts = match("^(gpu\\.[a-z_]+)\\.([xyz])$", typed); !parts.empty()) {
    mistake.add(cat("write ", parts[1], " ", parts[2]));
    return mistake.offer(typed, cat(parts[1], " ", parts[2]));
  }
  // Another compiler's dialect is no slip of the hand, and has its own message.
  StringRef dialect = typed.split('.').first;
  if (typed.contains('.') && mistake.message().starts_with("Dialect") &&
      !llvm::is_contained({"std", "glsl", "gl"}, dialect) &&
      nearest(dialect, mistake.context().getAvailableDialects(), dialect.size() > 5 ? 2 : 1).empty())
    return false;
  std::vector<StringRef> best = operationsLike(mistake, typed);
  if (!typed.contains('.') || (!best.empty() && mistake.message().starts_with("Dialect")))
    mistake.restate(cat("custom op '", typed, "' is unknown"));
  if (after.starts_with("(") && !typed.contains('.') && mistake.before().contains('='))
    return mistake.add(
        cat(best.empty() ? "" : cat("write ", best[0], " with its operands and their type, or "),
            "expand the line as a GLSL expression (Ctrl+Enter in the studio)"));
  if (best.size() == 1 && !typed.contains('.') && !after.starts_with("%"))
    return mistake.add(cat("did you mean ", best[0], "?"));
  return suggest(mistake, typed, best);
}

} // namespace

bool teachNames(Mistake &mistake) {
  StringRef message = mistake.message();
  if (message == "use of undeclared SSA value name")
    return teachValue(mistake);
  if (message.starts_with("redefinition of SSA value"))
    return mistake.add(
        "a value never changes, so give the new one another name; a loop carries values in iter_args");
  if (auto parts = match("^undefined symbol alias id '(.*)'", message); !parts.empty()) {
    for (StringRef sigil : {"!", "#"})
      if (size_t at = mistake.line().find(cat(sigil, parts[1])); at != StringRef::npos) {
        StringRef typed = mistake.line().substr(at, parts[1].size() + 1);
        mistake.pointAt(typed);
        std::vector<StringRef> aliases = declared(mistake, sigil);
        return llvm::is_contained(aliases, typed) ? mistake.add("define it above its first use")
                                                  : suggestNearest(mistake, typed, aliases);
      }
    return false;
  }
  if (message.ends_with("does not reference a valid function"))
    return suggestNearest(mistake, wordAt(mistake.line().substr(mistake.line().find('@'))),
                          declared(mistake, "func.func"));
  if (auto parts = match("custom op '([^']*)'( is unknown| +\\(tried| *$)", message);
      !parts.empty() && wordAt(mistake.rest()) == parts[1])
    return teachOperation(mistake, wordAt(mistake.rest()));
  return false;
}

} // namespace texel::lessons
