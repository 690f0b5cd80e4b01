#include "compiler/frontend/Parse.h"

#include "compiler/frontend/Budgets.h"
#include "compiler/frontend/Excerpts.h"
#include "compiler/frontend/Labels.h"
#include "compiler/frontend/Scope.h"
#include "compiler/frontend/lessons/Lessons.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/IR/AsmState.h"
#include "llvm/Support/SourceMgr.h"

namespace texel {
namespace {

constexpr size_t kMaxMessageBytes = 2000;

Diagnostic convert(const mlir::Diagnostic &diagnostic) {
  Severity severity = diagnostic.getSeverity() == DiagnosticSeverity::Error     ? Severity::Error
                      : diagnostic.getSeverity() == DiagnosticSeverity::Warning ? Severity::Warning
                                                                                : Severity::Note;
  std::string message = diagnostic.str();
  if (message.size() > kMaxMessageBytes)
    message = message.substr(0, kMaxMessageBytes) + "...";
  return {severity, locate(diagnostic.getLocation()), message};
}

/// The notes after such an error list every dialect, and flags that Texel lacks.
void explainDialects(std::vector<Diagnostic> &diagnostics, std::string_view text) {
  std::vector<std::string_view> lines = split(text, '\n');
  for (auto [position, diagnostic] : llvm::enumerate(diagnostics)) {
    size_t line = diagnostic.location.line - 1;
    if (auto better = explainUnknownDialect(diagnostic.message, line < lines.size() ? lines[line] : "")) {
      diagnostic.message = *better;
      diagnostics.resize(position + 1);
      return;
    }
  }
}

std::string nameAt(SMRange range) { return {range.Start.getPointer() + 1, range.End.getPointer()}; }

DenseMap<Value, std::string> namesOf(const AsmParserState &state) {
  DenseMap<Value, std::string> names;
  for (const AsmParserState::OperationDefinition &definition : state.getOpDefs()) {
    const auto &groups = definition.resultGroups;
    for (size_t i = 0; i < groups.size(); ++i) {
      unsigned start = groups[i].startIndex;
      unsigned end = i + 1 < groups.size() ? groups[i + 1].startIndex : definition.op->getNumResults();
      if (!groups[i].definition.loc.isValid())
        continue;
      std::string name = nameAt(groups[i].definition.loc);
      for (unsigned result = start; result < end; ++result)
        names[definition.op->getResult(result)] = end - start == 1 ? name : cat(name, "#", result - start);
    }
  }
  for (const AsmParserState::BlockDefinition &definition : state.getBlockDefs())
    for (auto [argument, place] : llvm::zip(definition.block->getArguments(), definition.arguments))
      if (place.loc.isValid())
        names[argument] = nameAt(place.loc);
  return names;
}

/// IR from other compilers carries `loc(...)`s of their files; Texel speaks of the text that it was given.
void useTextLocations(const AsmParserState &state, llvm::SourceMgr &text, StringAttr file) {
  auto locationAt = [&](SMRange range) {
    auto [line, column] = text.getLineAndColumn(range.Start);
    return FileLineColLoc::get(file, line, column);
  };
  auto foreign = [&](Location location) {
    auto place = dyn_cast<FileLineColLoc>(location);
    return !place || place.getFilename() != file;
  };
  for (const AsmParserState::OperationDefinition &definition : state.getOpDefs())
    definition.op->setLoc(locationAt(definition.loc));
  for (const AsmParserState::BlockDefinition &definition : state.getBlockDefs())
    for (auto [argument, place] : llvm::zip(definition.block->getArguments(), definition.arguments))
      if (place.loc.isValid() && foreign(argument.getLoc()))
        BlockArgument(argument).setLoc(locationAt(place.loc));
}

/// A file is one `module`, or the contents of one.
OwningOpRef<ModuleOp> moduleOf(Block &parsed, Location location) {
  if (llvm::hasSingleElement(parsed))
    if (auto module = dyn_cast<ModuleOp>(parsed.front())) {
      module->remove();
      return module;
    }
  OwningOpRef<ModuleOp> module = ModuleOp::create(location);
  module->getBody()->getOperations().splice(module->getBody()->end(), parsed.getOperations());
  return module;
}

} // namespace

SourceLocation locate(Location location) {
  auto place = dyn_cast<FileLineColLoc>(unlabelled(location));
  place = place ? place : location->findInstanceOf<FileLineColLoc>();
  return place ? SourceLocation{place.getFilename().str(), place.getLine(), place.getColumn()}
               : SourceLocation{};
}

Workspace::Workspace() : context_(MLIRContext::Threading::DISABLED) {
  DialectRegistry registry;
  registerDialects(registry);
  context_.appendDialectRegistry(registry);
  // The parser loads the others, which are slow to load, where a source names them.
  context_.loadDialect<TexelDialect, cf::ControlFlowDialect, func::FuncDialect, gpu::GPUDialect,
                       math::MathDialect, memref::MemRefDialect, scf::SCFDialect, ub::UBDialect,
                       vector::VectorDialect>();
  context_.getOrLoadDialect("spirv");
  context_.printOpOnDiagnostic(false);
  context_.getDiagEngine().registerHandler([this](mlir::Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == DiagnosticSeverity::Remark)
      return;
    diagnostics_.push_back(convert(diagnostic));
    for (const mlir::Diagnostic &note : diagnostic.getNotes())
      diagnostics_.push_back(convert(note));
  });
}

OwningOpRef<ModuleOp> Workspace::parse(const Source &source, AsmParserState *state) {
  Source clean{source.name, normalizeText(source.text)};
  checkTextBudgets(clean);
  diagnostics_.clear();
  if (std::optional<Diagnostic> warning = dropTransformScripts(clean))
    diagnostics_.push_back(*warning);
  text_ = std::make_shared<llvm::SourceMgr>();
  text_->AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(clean.text, clean.name), SMLoc());
  auto file = StringAttr::get(&context_, clean.name);
  start_ = {clean.name, 1, 1};

  AsmParserState ownState;
  AsmParserState &parsedState = state ? *state : ownState;
  Block parsed;
  LogicalResult result = parseAsmSourceFile(*text_, &parsed, ParserConfig(&context_), &parsedState);
  if (failed(result)) {
    addLessons(diagnostics_, clean.text, context_);
    explainDialects(diagnostics_, clean.text);
  }
  check(result);
  if (clean.text.find("loc(") != std::string::npos)
    useTextLocations(parsedState, *text_, file);
  names_ = namesOf(parsedState);

  OwningOpRef<ModuleOp> module = moduleOf(parsed, FileLineColLoc::get(file, 1, 1));
  module->walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    if (!function.isExternal() && isa<func::FuncOp, gpu::GPUFuncOp>(function))
      for (unsigned i = 0; i < function.getArgumentTypes().size(); ++i)
        if (auto name = names_.find(function.getArgument(i));
            name != names_.end() && !function.getArgAttr(i, "texel.name"))
          function.setArgAttr(i, "texel.name", StringAttr::get(&context_, name->second));
    return WalkResult::skip();
  });
  return module;
}

std::pair<uint32_t, uint32_t> Workspace::placeOf(SMLoc place) const { return text_->getLineAndColumn(place); }

void Workspace::check(LogicalResult result) {
  if (succeeded(result))
    return;
  std::vector<Diagnostic> diagnostics = std::exchange(diagnostics_, {});
  auto isError = [](const Diagnostic &diagnostic) { return diagnostic.severity == Severity::Error; };
  diagnostics.erase(diagnostics.begin(), std::ranges::find_if(diagnostics, isError));
  if (diagnostics.empty())
    throw Error(start_, "internal error: the compiler failed without saying why");
  for (Diagnostic &diagnostic : diagnostics)
    if (diagnostic.location.line == 0)
      diagnostic.location = start_;
  throw Error(std::move(diagnostics));
}

} // namespace texel
