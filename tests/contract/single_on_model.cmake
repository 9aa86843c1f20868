# Copies the generated INPUT to OUTPUT, changed to take its macOS half on Linux and to leave the
# paths of Apple's files to the model.
file(READ ${INPUT} text)

function(replace old new)
  string(FIND "${text}" "${old}" position)
  if(position EQUAL -1)
    message(FATAL_ERROR "${INPUT} no longer holds: ${old}")
  endif()
  string(REPLACE "${old}" "${new}" text "${text}")
  set(text "${text}" PARENT_SCOPE)
endfunction()

replace("#ifdef __APPLE__ /* or Linux */" "#if 1")
set(parameters "(hwt_apple_place place, char path[HWT_APPLE_PATH_SIZE])\n{")
replace("void hwt_os_apple_path${parameters}" "__attribute__((unused)) static void real${parameters}")
file(WRITE ${OUTPUT} "${text}")
