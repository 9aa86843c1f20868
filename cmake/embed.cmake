# Run with -P: turns FILES, joined, into a C array named NAME that ends with a 0, in OUTPUT.
set(bytes "")
string(REPLACE "," ";" FILES "${FILES}")
foreach(file IN LISTS FILES)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," hex "${hex}")
  string(APPEND bytes "${hex}\n")
endforeach()
file(WRITE ${OUTPUT} "extern const unsigned char ${NAME}[];\n"
                     "const unsigned char ${NAME}[] = {\n${bytes}0};\n")
