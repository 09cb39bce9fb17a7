# Turns the code blocks of one page into a source file: awk -v language=cpp -f extract.awk PAGE
# Includes and definitions go to file scope. Statements go into one function, where each block sees those before it.

$0 == "```" language { in_block = 1; statements = statements "{\n"; ends = ends "}"; next }
/^```/ { in_block = 0 }
!in_block || NF == 0 { next }

{ line = "#line " FNR " \"" FILENAME "\"\n" $0 "\n" }
/^#/ { includes = includes line; next }

# A definition starts in the first column, with a keyword or as a function, and ends there or on its own line.
/^(struct|class|template|namespace|extern|__global__) / || /^[A-Za-z_][A-Za-z0-9_:<>]*[*&]? [a-z_]+\([^;=]*[{,]$/ {
  in_definition = 1
}
!in_definition { statements = statements line; next }
{ definitions = definitions line }
/^}/ || /^[^ ].*[;}] *(\/\/.*)?$/ { in_definition = 0 }

END {
  printf "%s", includes
  if (statements ~ /#line/) print "#include \"names.hpp\""
  printf "%s", definitions
  print "void examples() {\n" statements ends "}"
}
