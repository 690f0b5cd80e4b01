# Writes OUTPUT: `{"name", "summary"},` for each operation of the TableGen files in DEFINITIONS.
set(table "")
foreach(file IN LISTS DEFINITIONS)
  execute_process(COMMAND "${TBLGEN}" -gen-op-doc ${INCLUDES} "${file}" OUTPUT_VARIABLE manual
                  COMMAND_ERROR_IS_FATAL ANY)
  # These would split or join the items of a CMake list.
  string(REPLACE ";" "<semicolon>" manual "${manual}")
  string(REGEX REPLACE "[][]" "" manual "${manual}")
  string(REGEX MATCHALL "### `[a-z_0-9.]+` [^\n]*\n\n_[^\n]+" entries "${manual}")
  foreach(entry IN LISTS entries)
    string(REGEX MATCH "`([^`]+)`[^\n]*\n\n_(.*[^_])_?$" entry "${entry}")
    set(name "${CMAKE_MATCH_1}")
    set(summary "${CMAKE_MATCH_2}")
    # The manual capitalises every summary, also one that is a formula.
    if(summary MATCHES "^([B-Z] |[A-Z][a-z]+\\()")
      string(TOLOWER "${summary}" summary)
    endif()
    string(APPEND table "{\"${name}\", R\"text(${summary})text\"},\n")
  endforeach()
endforeach()
string(REPLACE "<semicolon>" ";" table "${table}")
file(WRITE "${OUTPUT}" "${table}")
