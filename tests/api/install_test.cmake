# Installs the tree that has been built into a temporary prefix, and uses it from there as another project would.
execute_process(COMMAND mktemp -d OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

function(expect pattern)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${folder} RESULT_VARIABLE status OUTPUT_VARIABLE text
                  ERROR_VARIABLE text)
  if(NOT status EQUAL 0 OR NOT text MATCHES "${pattern}")
    file(REMOVE_RECURSE ${folder})
    message(FATAL_ERROR "${ARGN}\nended with ${status}, and should print /${pattern}/:\n${text}")
  endif()
endfunction()

set(examples ${folder}/moved/share/doc/tropism/examples)
expect("fipa.acl" ${CMAKE_COMMAND} --install ${BUILD} --prefix ${folder}/prefix)
file(RENAME ${folder}/prefix ${folder}/moved)
expect("DONE.deliver.book" moved/bin/tropism run ${examples}/fipa_request.mas)
expect("written" ${CMAKE_COMMAND} -S ${examples}/embedding -B shop -G ${GENERATOR} -DCMAKE_PREFIX_PATH=${folder}/moved
       -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_CXX_FLAGS=${FLAGS})
expect("shop" ${CMAKE_COMMAND} --build shop)
expect("shop: refuse deliver.pen.*0 books left" shop/shop shop.db)
expect("same" moved/bin/tropism replay shop.db --verify)
file(REMOVE_RECURSE ${folder})
