// What the writers that are built on SPIRV-Cross share.
#pragma once

#include "compiler/emit/Floats.h"
#include "compiler/emit/cross/Rewrites.h"
#include "compiler/emit/cross/UserNames.h"
#include "compiler/emit/readable/Readable.h"

#include <spirv_cross/spirv_glsl.hpp>

#include <algorithm>

namespace texel {

/// A module that is ready for SPIRV-Cross: in the kernel's layout, and with stand-ins for all names.
class Translation {
public:
  Translation(Editor &module, const FinishedKernel &kernel, const tree::Dialect &dialect);

  Words words() const { return module_.words(); }
  /// Null in the exact layout, which is also for control flow that the readable one has no form for.
  ReadableCode *readable() const { return readable_.get(); }
  /// The values that get a statement of their own in the exact layout: each source line's result, so that the
  /// lines of the two correspond, and those whose meaning SPIRV-Cross loses when it moves them into their
  /// uses.
  std::vector<Id> statements() const;
  /// A stand-in for a variable that SPIRV-Cross has made up.
  std::string standInFor(const std::string &name) { return locals_.ofValue(name, false, 0); }
  /// `reserved` holds the language's keywords, types and macros, as ReservedWords takes them.
  std::string withNames(std::string_view text, std::string_view reserved) const;

private:
  Editor &module_;
  UserNames users_;
  LocalNames locals_;
  std::unique_ptr<ReadableCode> readable_;
};

/// `Compiler` is SPIRV-Cross's for one language.
template <class Compiler> class CrossCompiler : public Compiler, private Phrasebook {
public:
  explicit CrossCompiler(const Translation &translation) : Compiler(translation.words()) {
    this->options.version = 450;
    if (ReadableCode *code = translation.readable()) {
      for (const tree::Function *function : code->functions())
        replaceBody(*code, *function);
      return;
    }
    this->options.emit_line_directives = true;
    for (Id id : translation.statements())
      this->forced_temporaries.insert(id);
  }

protected:
  using Type = spirv_cross::SPIRType;

  Instruction decode(const spirv_cross::Instruction &instruction) const {
    const uint32_t *operands = this->stream(instruction);
    return {static_cast<spv::Op>(instruction.op), {operands, operands + instruction.length}};
  }

  /// Puts text before the declarations, once.
  void prepend(const std::string &text) {
    if (std::ranges::count(this->header_lines, text) != 0)
      return;
    this->header_lines.push_back(text);
    this->force_recompile_guarantee_forward_progress();
  }

  /// Gives an instruction's result a statement of its own.
  void emitValue(const Instruction &instruction, const std::string &expression) {
    this->emit_op(instruction.operands[0], instruction.operands[1], expression, false);
  }

  std::string constant_expression_vector(const spirv_cross::SPIRConstant &constant,
                                         uint32_t column) override {
    return withShortestFloats(spirv_cross::CompilerGLSL::constant_expression_vector(constant, column),
                              this->template get<Type>(constant.constant_type).basetype == Type::Double);
  }

private:
  /// The function's one block is empty while SPIRV-Cross writes it, and ours goes before its end.
  void replaceBody(ReadableCode &code, const tree::Function &function) {
    auto &listed = this->template get<spirv_cross::SPIRFunction>(function.id);
    auto &instructions = this->template get<spirv_cross::SPIRBlock>(listed.entry_block).ops;
    listed.fixup_hooks_in.push_back([this, &instructions] { setAside_ = std::move(instructions); });
    listed.fixup_hooks_out.push_back([this, &instructions, &code, &function] {
      for (const std::string &line : code.bodyOf(function, *this))
        this->statement_no_indent(line);
      instructions = std::move(setAside_);
    });
  }

  std::string typeName(Id type) override {
    return this->type_to_glsl_constructor(this->template get<Type>(type));
  }
  std::string spelling(Id value) override { return this->to_expression(value); }

  Id bind(Id type, const std::string &text) override {
    Id id = this->ir.increase_bound_by(1);
    this->template set<spirv_cross::SPIRExpression>(id, text, type, true);
    return id;
  }

  Phrase translate(const Instruction &instruction, const std::string &name) override {
    const Words &operands = instruction.operands;
    bool hasResult = false;
    bool hasType = false;
    spv::HasResultAndType(instruction.opcode, &hasResult, &hasType);
    Id result = hasResult ? operands[1] : 0;
    if (!name.empty())
      this->set_name(result, name);
    // An instruction may come again, and is then as new.
    this->invalid_expressions.erase(result);
    this->expression_usage_counts.erase(result);

    auto &block = this->template get<spirv_cross::SPIRBlock>(this->current_function->entry_block);
    block.ops.clear();
    block.ops.push_back({.op = static_cast<uint16_t>(instruction.opcode),
                         .count = static_cast<uint16_t>(operands.size() + 1),
                         .offset = static_cast<uint32_t>(this->ir.spirv.size()),
                         .length = static_cast<uint32_t>(operands.size())});
    this->ir.spirv.insert(this->ir.spirv.end(), operands.begin(), operands.end());
    spirv_cross::SmallVector<std::string> statements;
    this->redirect_statement = &statements;
    this->emit_block_instructions(block);
    this->redirect_statement = nullptr;
    // Else it would number the name, the next time.
    this->local_variable_names.erase(name);

    Phrase phrase{{statements.begin(), statements.end()}, ""};
    const Type *type = hasResult ? &this->template get<Type>(operands[0]) : nullptr;
    if (!type || type->pointer || type->basetype < Type::Boolean || type->basetype > Type::Double ||
        !type->array.empty())
      return phrase;
    phrase.expression = this->to_unpacked_expression(result, false);
    std::string declared = cat(this->variable_decl(*type, name), " = ");
    if (statements.size() == 1 && phrase.expression == name && statements[0].starts_with(declared))
      return {{}, statements[0].substr(declared.size(), statements[0].size() - declared.size() - 1)};
    return phrase;
  }

  spirv_cross::SmallVector<spirv_cross::Instruction> setAside_;
};

void replaceAll(std::string &text, std::string_view from, std::string_view to);

/// SPIRV-Cross spells an infinite or NaN double by a 64-bit integer, which the device may lack. In
/// `spelling`, `$1` is the high word's digits and `$2` the low word's.
std::string withDoublesFromWords(const std::string &constant, const char *spelling);

/// Writes `INFINITY` and `NAN` for those floats' bits in the function `cast`, and gives the macros that it
/// used.
std::string nameSpecialFloats(std::string &text, std::string_view cast);

/// Turns the `#line` directives of SPIRV-Cross's text into the source map.
Listing mapLines(std::string text);

} // namespace texel
