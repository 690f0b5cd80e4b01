# Writes the base class of every pass in DEFINITIONS to OUTPUT. TableGen's own output wants a macro for each.
execute_process(COMMAND "${TBLGEN}" -gen-pass-decls ${INCLUDES} "${DEFINITIONS}" OUTPUT_VARIABLE classes
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "#ifdef GEN_PASS_(DECL|DEF)_[A-Z0-9]+" "#if 1" classes "${classes}")
file(WRITE "${OUTPUT}" "${classes}")
