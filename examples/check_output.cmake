# Runs the list RUN, and fails unless it succeeds and prints what the file EXPECTED holds.
execute_process(COMMAND ${RUN} OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
file(READ ${EXPECTED} expected)
if(NOT printed STREQUAL expected)
  message(NOTICE "Printed:\n${printed}Expected:\n${expected}")
  message(FATAL_ERROR "The answer is wrong.")
endif()
