add_test(NAME waits.delete_each COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/delete_each.py
         $<TARGET_FILE:gcnsim> ${GCNSIM_CLANG} ${GCNSIM_DEVICE_LIBS})
