#include "report/output/json_values.h"

json_t *areas_json(Areas areas)
{
    json_t *names = json_array();
    for (Area area = 0; area < AREA_COUNT; area++)
        if (areas >> area & 1)
            json_array_append_new(names, json_string(area_kind(area)->name));
    return names;
}

json_t *sentences_json(const Strings *sentences)
{
    json_t *array = json_array();
    ARRAY_EACH (char *const, sentence, *sentences)
        json_array_append_new(array, json_string(*sentence));
    return array;
}
