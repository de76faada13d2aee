/* Text formats: each case is a file, and the JSON of what it holds or a part of the message. */
#include <agoge/error.h>
#include <agoge/value.h>
#include <glib/gstdio.h>
#include <string.h>

#include "formats/format.h"
#include "formats/json.h"

typedef struct {
    const char *extension, *contents, *type, *expected, *columns, *note;
} Case;

#define SQUARE "2x2 [1.5,2,3,-4]"
#define COLUMN "2 [1.5,2.25]"
#define POINTS "2 [{\"pos\":[1,2,3],\"id\":4},{\"pos\":[5,6,7],\"id\":18446744073709551615}]"
#define PAIR "1 [{\"re\":1,\"im\":2,\"v\":[1,2]}]"
#define ALL_ONES "1 [{\"i\":-1,\"f\":\"NaN\"}]"
#define LARGEST "18446744073709551615"
#define WAVE(declaration, values) "IGOR\nWAVES" declaration "\nBEGIN\n" values "\nEND\n"

static const Case readable[] = {
    {"csv", "1.5,2\n3,-4", "float", SQUARE},
    {"CSV", "\xef\xbb\xbfx,y\r\n1.5,2\r\n3,-4\r\n\r\n", "float", SQUARE},
    {"csv", "x;y\r1,5;2\r3;-4\r", "float", SQUARE},
    {"csv", "x,y\r\r\n1.5,2\r\r\n3,-4\r\r\n\x1a", "float", SQUARE},
    {"csv", "Run 7;\n;\n\xb5m;\xb0\n1,5;2\n;\n3;-4\n", "float", SQUARE, .note = "empty cells"},
    {"csv", "Results, final\nrate,1000\n\nx,y\ns,V\n1.5,2\n3,-4\n", "float", SQUARE, "x,Y"},
    {"csv", "rate,1000\n\n1.5,2\n3,-4\n", "float", SQUARE, .note = "taken for a title"},
    {"csv", "rate:,1000\n1.5,2\n3,-4\n", "float", SQUARE, .note = "taken for a title"},
    {"csv", "# it's \"made\n1.5,2 # one\n# 9,9\n3,-4\n", "float", SQUARE},
    {"csv", "\"a,\nb\",\"c\"\"\"\n\"1,5\",\"2\"\n\"3\",\"-4\"\n", "float", SQUARE},
    {"csv", "sep=;\n1,5;2;\n3;\u22124;\n", "float", SQUARE},
    {"csv", ",,\n,x,y\n,1.5,2\n,3,-4\n", "float", SQUARE},
    {"csv", ",x,y\n0,1.5,2\n1,3,-4\n", "float", SQUARE, .note = "numbers the rows"},
    {"csv", "1.5,\t2\n 3 , -4\n", "float", SQUARE},
    {"csv", "name,y,x\nRun 1,2,1.5\nRun 2,-4,3\n", "float", SQUARE, "x,2"},
    {"tsv", "x 1\ty 1\n1,5\t2\n3\t-4\n", "float", SQUARE},
    {"txt", "  time (s)   y\n   1,5    2  \n   3     -4\n", "float", SQUARE},
    {"txt", "# y x\n2 0.15D+01\n-4 3\n", "float", SQUARE, "x,y"},
    {"csv", "Run 5\n2024-01-02\nv\n1.5\n2.25\n", "float", COLUMN, .note = "for the header"},
    {"csv", "Made on the old rig\nfoo\n1.5\n2.25\n", "float", COLUMN, .note = "for the header"},
    {"csv", "2024\nx,y\n1.5,2\n3,-4\n", "float", SQUARE},
    {"csv", "Title\n\n1,5\n2,25\n", "int", "2x2 [1,5,2,25]"},
    {"csv", "Results, final\n1,5,2,5\n", "int", "4x1 [1,5,2,5]", .note = "too few names"},
    {"txt", "\"x\" \"y\"\n\"1\" 1.5 2\n\"2\" 3 -4\n", "float", SQUARE, .note = "numbers the rows"},
    {"txt", "\"v\" \"w\"\n\"1\" 1.5 \"a\"\n\"2\" 2.25 \"b\"\n", "float", COLUMN, "v"},
    {"tsv", "1.5\t2\n3\t\t-4\n", "float", SQUARE},
    {"csv", "Title\n\"\"\nv\n1.5\n2.25\n", "float", COLUMN},
    {"txt", "a 1.5\nb 2.25\n", "float", COLUMN, "2"},
    {"csv", "v\n\"1,5\"\n\"2,25\"\n", "float", COLUMN},
    {"tsv", "1,5\n2,25\n", "float", COLUMN},
    {"csv", "v\n1,5\n2\n", "float", "2 [1.5,2]"},
    {"csv", "1,5\n2,25\n", "int", "2x2 [1,5,2,25]"},
    {"csv", "1,2,3\n", "int", "3x1 [1,2,3]"},
    {"csv", "1.234,5;1.000\n1 000;2\n", "float", "2x2 [1234.5,1000,1000,2]"},
    {"csv", "\"1,234.5\",\"1,000\"\n", "float", "2x1 [1234.5,1000]"},
    {"csv", "1,250;2\n", "float", "2x1 [1.25,2]"},
    {"csv", "1.250;2\n", "float", "2x1 [1.25,2]", .note = "ambiguous"},
    {"csv", "1,,3\n4,5,#N/A\n", "float", "3x2 [1,\"NaN\",3,4,5,\"NaN\"]", .note = "2 in all"},
    {"csv", "NA,null\n1,2\n", "float", "2x2 [\"NaN\",\"NaN\",1,2]", .note = "2 in all"},
    {"csv", "-1.#IND,-1.#INF\n-nan(ind),1\n", "float", "2x2 [\"NaN\",\"-Infinity\",\"NaN\",1]"},
    {"csv", ",0,1\n0,1.5,2\n1,3,-4\n", "float", SQUARE, .note = "numbers the rows"},
    {"csv", "0,1,2\n1.5,2,3\n", "float", "3x2 [0,1,2,1.5,2,3]", .note = "numbers the columns"},
    {"csv", "v\n\n1.5\n\n2.25\n", "float", COLUMN, .note = "empty cells"},
    {"csv", "v\n\n1.5\n# c\n2.25\n\n", "float", COLUMN},
    {"csv", "a,1.5,2\nb,3,-4\n", "float", SQUARE, "2-"},
    {"csv", "1.5,2,a\n3,-4,b\n", "float", SQUARE, "1-2"},
    {"csv", "id,1-2\n7,1.5\n8,2.25\n", "float", COLUMN, "1-2"},
    {"csv", "TRUE,-inf\n", "float", "2x1 [1,\"-Infinity\"]"},
    {"csv", LARGEST "\n9007199254740993\n", NULL, "2 [" LARGEST ",9007199254740993]"},
    {"csv", "ID,pos_z,pos.x,Pos Y\n4,3,1,2\n" LARGEST ",7,5,6\n", "Point", POINTS},
    {"csv", "1,2,3,4\n5,6,7," LARGEST "\n", "Point", POINTS},
    /* The first rows of data, and what lies between them and the header. */
    {"csv", "date,v\n2024-01-01,\n2024-01-02,3\n", "float", "2 [\"NaN\",3]", "v", "1 in all"},
    {"csv", "who,foo\nann,\nbob,NA\ncy,3\n", "float", "3 [\"NaN\",\"NaN\",3]", "2", "2 in all"},
    {"csv", "2024-01-01,\n2024-01-02,3\n", "float", "2 [\"NaN\",3]", "2", "1 in all"},
    {"csv", "x,y\noops,1.5\n3,2.25\n4,\n", "float", "3 [1.5,2.25,\"NaN\"]", "y", "1 in all"},
    {"csv", "X,CH1,Start,Step,\nSequence,Volt,-1e-3,4e-6,\n0,1.5,\n1,2.25,\n", "float", COLUMN,
     "CH1"},
    {"csv", "foo,bar\n(m/s),nA\n1.5,2\n3,-4\n", "float", SQUARE},
    {"csv", "foo,bar\n,\u00b0C\n1.5,2\n3,-4\n", "float", SQUARE, "foo,bar"},
    {"csv", "TOA5,7\nTS,Bat\nTS,Volts\n,Min\n2024-01-01,1.5\n2024-01-02,2.25\n", "float", COLUMN,
     "Bat"},
    {"csv", "Model,DS1\nOperator,Bob\nx,y\n1.5,2\n3,-4\n", "float", SQUARE},
    {"csv", "Model,DS1\nRate,10\nfoo,bar\n1.5,2\n3,-4\n", "float", SQUARE},
    {"csv", "Operator,Bob\nfoo,bar\n1.5,2\n3,-4\n", "float", SQUARE, "foo,bar"},
    {"csv", "Title\n\"\"\nfoo\n1.5\n2.25\n", "float", COLUMN},
    {"csv", "date,v\n,-\n2024-01-01,1.5\n2024-01-02,2.25\n", "float", COLUMN, "v"},
    {"csv", "Zeit,Weg\n(Sek),(Zoll)\n1.5,2\n3,-4\n", "float", SQUARE},
    {"csv", "rate,1000\nwho,v\nann,1.5\nbob,2.25\n", "float", COLUMN, "v"},
    {"csv", "5%,95%\n1.5,2\n3,-4\n", "float", SQUARE},
    {"txt", "foo bar\n--- ---\n1.5 2\n3 -4\n", "float", SQUARE, "foo,bar"},
    {"txt", "flow rate  y\n1.5  2\n3  -4\n", "float", SQUARE, "flow rate,y"},
    {"csv", "x,y\n-,-\n1.5,2\n3,-4\n", "float", SQUARE, .note = "a row of units"},
    {"csv", "x,y\ns,-\n1.5,2\n3,-4\n", "float", SQUARE},
    {"csv", "x,y\nV,OVLD\n1.5,2\n3,-4\n", "float", SQUARE, .note = "a row of units"},
    {"tsv", "agency\tq\n5s\t14n\nUSGS\t1.5\nUSGS\t2.25\n", "float", COLUMN, "q"},
    {"csv", "lat,sst\ndegrees_north,degree_C\n1.5,2\n3,-4\n", "float", SQUARE},
    {"csv", "who,v\nunit,mg\nA,1.5\nB,2.25\n", "float", COLUMN, "v"},
    {"csv", "OVLD,OVLD\n1.5,2\n3,-4\n", "float", SQUARE, .note = "for the header"},
    {"csv", "foo,bar\nsample,lost\n1.5,2\n3,-4\n", "float", SQUARE, .note = "for the header"},
    {"csv", "reading\nx\n1.5\n2.25\n", "float", COLUMN, .note = "for the header"},
    /* A cell or a comment. */
    {"csv", "n,v\n#SPILL!,1.5\n4 Main St #2,2.25\n", "float", COLUMN, "v"},
    {"csv", "#NVIDIA\n####,\n1.5,2\n#Total,9\n#######\n3,-4\n", "float", SQUARE},
    {"csv", "####\nv\n1.5\n####\n# later\n####\n2.25\n### end\n", "float", COLUMN},
    /* The header settles the delimiter. */
    {"csv", "t,v,w\n1:00,1.5,0; 7; 1\n1:01,2.25,0; 7; 1\n", "float", COLUMN, "v"},
    {"csv", "id,w\n1,2;3;4\n5,6;7;8\n", "float", "2 [1,5]", "1"},
    {"txt", "name x y\na 1,5 2\nb 3 -4\n", "float", SQUARE, "2-"},
    {"csv", "Sensor values\n1.5, 2\n3, -4\n", "float", SQUARE},
    /* Vectors. */
    {"csv", "x,y\n1,2\n", "float2", "1 [[1,2]]"},
    {"csv", "z,y\n1,2\n", "float2", "1 [[1,2]]"},
    {"csv", "y,x\n1,2\n", "float2", "1 [[2,1]]", "x,y"},
    {"csv", "y,x\n1,2\n", "float2", "1 [[1,2]]", "1-"},
    /* Structs and unions. */
    {"csv", "id,pos z (m),pos x [m],pos y(m)\n4,3,1,2\n" LARGEST ",7,5,6\n", "Point", POINTS},
    {"txt", "# id pos_z (m) pos_x (m) pos_y (m)\n4 3 1 2\n" LARGEST " 7 5 6\n", "Point", POINTS},
    {"csv", "a,b,c,d\n1,2,3,4\n5,6,7," LARGEST "\n", "Point", POINTS, "1-"},
    {"csv", "1,2\n", "Pair", PAIR},
    {"csv", "im,re\n2,1\n", "Pair", PAIR},
    {"csv", "v[1],v[0]\n2,1\n", "Pair", PAIR},
    {"json", "[{\"v\": [1, 2]}]", "Pair", PAIR},
    {"json", "[[1, 2]]", "Pair", PAIR},
    {"itx", WAVE(" im re", "2 1"), "Pair", PAIR},
    {"csv", "i,f\n-1,nan\n", "Either", ALL_ONES},
    {"json", "[{\"i\": -1, \"f\": \"NaN\"}]", "Either", ALL_ONES},
    {"itx", WAVE("/I i", "-1"), "Either", ALL_ONES},
    {"txt",
     "\xef\xbb\xbf"
     "x\r\n",
     "char", "3 [120,13,10]"},
    {"txt", "\xe9 x 1", "uchar", "5 [233,32,120,32,49]"},
    {"txt", "1 2\n3 4\n", "uchar", "2x2 [1,2,3,4]", "1-"},
    {"json", "[[1.5, 2], /* c */ [3, -4,]]", "float", SQUARE},
    {"json", "{\"unit\": \"m\", \"v\": [[1.5, 2], [3, -4]]}", "float", SQUARE, .note = "'v'"},
    {"json", "{\"a\": [0], \"b\": [1.5, 2.25]}", "float", COLUMN, "b"},
    {"json", "[{\"x\": 1.5, \"y\": 2}, {\"y\": -4, \"x\": 3}]", "float", SQUARE,
     .note = "order x,y"},
    {"json", "[{\"n\": \"a\", \"\\u00e9\": 1.5}, {\"\u00e9\": 2.25}]", "float", COLUMN, "\u00e9"},
    {"json", "[NaN, null, \"Infinity\"]", "float", "3 [\"NaN\",\"NaN\",\"Infinity\"]"},
    {"json", "[" LARGEST ", 1]", NULL, "2 [" LARGEST ",1]"},
    {"json", "[{\"id\":4,\"pos\":[1,2,3]},{\"pos\":[5,6,7],\"id\":" LARGEST "}]", "Point", POINTS},
    {"json", "[]", "Point", "0 []"},
    {"itx", WAVE("/D/N=(2,2) w", "1.5 3\n2 -4") "X SetScale/P x 0,1,\"\", w\n", NULL, SQUARE},
    {"itx", WAVE("/N=(1,2,2) w", "1 2\n\n3 4"), NULL, "1x2x2 [1,2,3,4]"},
    {"itx", WAVE(" a, 'b c'", "2 1.5\n-4 3"), NULL, SQUARE, "b c,a"},
    {"itx", WAVE("/C z", "1.5 2\n3 -4"), NULL, SQUARE},
    {"itx", WAVE("/T t", "\"a\\\"\"\n\"END\""), "char", "3x2 [97,34,0,69,78,68]"},
};

static const Case refused[] = {
    {"csv", "", "float", "is empty"},
    {"csv", "a,b\n", "float", "no row of numbers"},
    {"csv", "1,2,3\n4,5\n", "float", ":2:1: error: this row has 2 cells"},
    {"csv", "1,2\n3,4\n5,6,7\n", "float", ":3:1: error: this row has 3 cells"},
    {"csv", "1,2\n3\n", "float", "this row has 1 cell,"},
    {"csv", "1\n2,3,4\n5,6,7\n", "float", "this row has 1 cell,"},
    {"csv", "1,2x\n3,4\n5,6\n", "float", ":1:1: error: column 2: '2x' is not a number"},
    {"csv", "x,y\noops,2\n3,4\n5,6\n", "float", "column 1 (x): 'oops'"},
    {"csv", "1.5x\n2\n3\n", "float", "'1.5x' is not a number"},
    {"csv", "x,y\n1,2\n3,4\nTotal,6\n", "float", ":4:1: error: column 1 (x): 'Total'"},
    {"csv", "1,2\n3,4\nthe end\n", "float", "'the end'"},
    {"csv", "n,v\na,1\nb,2\nTotal,3\n", "float", "sum up the others", "v"},
    {"csv", "v\n#DIV/0!\n1\n", "float", "'#DIV/0!'"},
    {"csv", "#REF!,1\n2,3\n4,5\n", "float", "'#REF!'"},
    {"csv", "1\n2h\n3\n", "float", "'2h'"},
    {"csv", "1\n#DIV/0!\n", "float", "'#DIV/0!'"},
    {"csv", "d,v\n2024-01-02,1\n", "float", "--columns"},
    {"csv", "v\n1,5\n2,5\n", "float", "ambiguous"},
    {"csv", "1,05\n2,5\n", "float", "ambiguous"},
    {"csv", "\"1,234\",2\n", "float", "'1,234' is ambiguous"},
    {"csv", "1.5;2\n1,5;2\n", "float", "another decimal mark"},
    {"csv", "1,,3\n", "int", "missing"},
    {"csv", "255\n256\n", "uchar", ":2:1: error: column 1: 256 does not fit"},
    {"csv", "1.5\n", "int", "whole numbers"},
    {"csv", "time,v\n1,2\n", "int", "did you mean 'time'", "tme"},
    {"csv", "a,a\n1,2\n", "int", "2 columns named 'a'", "a"},
    {"csv", "id,a,b,c\n1,2,3,4\n", "Point", "field 'pos.x'"},
    {"csv", "date,v\n2024-01-01,<0.01\n2024-01-02,2\n", "float", "column 2 (v): '<0.01'", "v"},
    {"csv", "2024-01-01,low\n2024-01-02,2\n", "float", ":1:1: error: column 2: 'low'", "2"},
    {"csv", "day,rain\n2024-01-01,T\n2024-01-02,2\n", "float", "'T'", "2"},
    {"csv", "who,foo\nann,absent\nbob,2\n", "float", "'absent'", "2"},
    {"csv", "v\nfailed\n1.5\n2.25\n", "float", "'failed'"},
    {"csv", "foo\nbaz\n1.5\n2.25\n", "float", "'baz'"},
    {"csv", "<0.01\n1.5\n2.25\n", "float", "'<0.01'"},
    {"csv", "ERR,ERR\n1.5,2\n", "float", "'ERR'"},
    {"csv", "rain\nT\n1.5\n", "float", "'T'"},
    {"csv", "who,v\nann,1\nwho,v\nbob,2\n", "float", "'v' is not a number", "v"},
    {"txt", "1 2 300\n", "uchar", "holds numbers"},
    {"txt", "a,1\r\nb,2\r\n", "char", "holds numbers"},
    {"txt", "The limits of the second sensor\n\nlow high\n1 2\n", "uchar", "holds numbers"},
    {"csv", "x,y\nabc,def\n1,2\n", "float", "'abc'"},
    {"csv", "x,y\n5%,6%\n1,2\n", "float", "'5%'"},
    {"csv", "x,y\n#REF!,#REF!\n1,2\n", "float", "'#REF!'"},
    {"csv", "x,y\n1,bad\nfoo,bar\n3,4\n5,6\n", "float", "'bad'"},
    {"csv", "x,y\nwarming up\n1.5,2\n", "float", "'warming up'"},
    {"csv", "x,y,z\nfoo,,baz\n1,2,3\n", "float", "a row of units", "y"},
    {"csv", "time,volt\nsample,lost\n1,2\n", "float", "'sample'"},
    {"csv", "grade,v\nA,F\nB,2\nC,3\n", "float", "'F'", "v"},
    {"csv", "name,v\nann,count\nbob,2\n", "float", "'count'", "2"},
    {"csv", "name,v\nann,-\nbob,2\n", "float", "'-'", "v"},
    {"csv", "x,y\n5s,10s\n1,2\n", "float", "'5s'"},
    {"csv", "?,?\n1,2\n", "float", "'?'"},
    {"csv", "Y (m),X (m)\n1,2\n", "float2", "another order than x,y"},
    {"csv", ",b,g,r\n0,1,2,3\n", "uchar3", "another order than r,g"},
    {"itx", WAVE(" im re", "2 1"), "float2", "another order than re,im"},
    {"json", "[{\"y\": 1, \"x\": 2}]", "float2", "another order than x,y"},
    {"csv", "oops,2\n3,4\n5,6\n", "float", "'oops'"},
    {"csv", "nm,400\n3,4\n5,6\n", "float", "its line may be data", "2"},
    {"csv", "date,400\n2024-01-01,4\n2024-01-02,6\n", "float", "its line may be data", "2"},
    {"csv", "x,y\n1,5,2,5\n", "float", "too few names"},
    {"csv", "ann,\nbob,3\n", "float", "'ann'", "2"},
    {"csv", "1,2\nNA\n", "float", "this row has 1 cell,"},
    {"csv", "1,2,3\n,remark\n", "float", "this row has 2 cells"},
    {"csv", "x,y\n1,2\n########,3\n", "float", "'########'"},
    {"csv", "x\n1\n########\n3\n", "float", ":3:1: error: this line of hashes"},
    {"csv", "x\n########\n3\n", "float", ":2:1: error: this line of hashes"},
    {"txt", "count\n1 250\n2 500\n", "float", "ambiguous"},
    {"csv", "a,b,c,d\n1,2,3,4\n", "Point", "no column for the field 'pos.x'"},
    {"csv", "id (a),id (b),pos.x,pos.y,pos.z\n1,2,3,4,5\n", "Point", "fit the field 'id'"},
    {"txt", "the imaginary and real\n2 1\n", "Pair", "seems to have a header"},
    {"txt", "# columns: im re\n2 1\n", "Pair", "seems to have a header"},
    {"itx", WAVE(" a b", "2 1"), "Pair", "no column for the field 're'"},
    {"csv", "re,v[0],v[1]\n5,1,2\n", "Pair", "another member"},
    {"json", "{\"re\": 1}", "Pair", "'im' of Pair is missing"},
    {"json", "{\"i\": 1, \"f\": 1}", "Either", "another member"},
    {"csv", "1,2\n", "Either", "'i' and 'f' of Either share their bytes"},
    {"json", "[[1, 2],\n [3]]", "int", ":2:2: error: this list has a length of 1"},
    {"json", "[1, [2]]", "int", "expected a number"},
    {"json", "{\"a\": [1], \"b\": [2]}", "int", "several lists"},
    {"json", "[1, 2", "int", "the JSON ends"},
    {"json", "[1] [2]", "int", "the end of the JSON"},
    {"json", "[[[[[[[[[1]]]]]]]]]", "int", "more than 8 dimensions"},
    {"json", "{\"pos\": [1, 2, 3], \"id\": -1}", "Point", "field 'id': -1 does not fit"},
    {"json", "{\"pos\": [1, 2], \"id\": 1}", "Point", "field 'pos': float3 takes 3 values"},
    {"json", "{\"pos\": [1, 2, 3]}", "Point", "'id' of Point is missing"},
    {"json", "{\"poss\": 1}", "Point", "did you mean 'pos'"},
    {"json", "{\"id\": 1, \"id\": 2}", "Point", "given twice"},
    {"itx", WAVE("/N=(99999999,99999999) w", "1"), NULL, "/N claims"},
    {"itx", WAVE(" a b", "1 2 3"), NULL, "do not fill rows of 2"},
    {"itx", WAVE(" a", "1") "WAVES b\nBEGIN\n1 2\nEND", NULL, "differ in shape"},
    {"itx", WAVE("/T t", "\"a\""), "float", "holds text"},
    {"itx", "IGOR\nWAVES a\nBEGIN\n1\n", NULL, "END is missing"},
    {"bin", "12345", "float", "not a whole number of float"},
    {"bin", "1234", "float", "no columns", "1"},
    {"npy", "PK\3\4", NULL, ".npz"},
    {"xyz", "", NULL, "the extension picks the format"},
    {"XLSX", "", NULL, "export the sheet as CSV"},
    {"csv", "1,2\n", "int", "no column '2-3'", "2-3"},
    {"csv", "NA,NA\n1,2\n", "int", ":1:1: error: column 1: the value is missing"},
};

static char *folder;

static const AgogeType *find_type(const char *name)
{
    const AgogeField fields[] = {{"pos", agoge_type_from_name("float3"), 0},
                                 {"id", agoge_type_from_name("ulong"), 16}};
    const AgogeType *real = agoge_type_from_name("float");
    const AgogeField pair[] = {
        {"re", real, 0}, {"im", real, 4}, {"v", agoge_type_array(real, 2), 0}};
    const AgogeField either[] = {{"i", agoge_type_from_name("int"), 0}, {"f", real, 0}};

    if (g_strcmp0(name, "Pair") == 0)
        return agoge_type_struct(name, 8, 4, pair, G_N_ELEMENTS(pair));
    if (g_strcmp0(name, "Either") == 0)
        return agoge_type_struct(name, 4, 4, either, G_N_ELEMENTS(either));
    if (g_strcmp0(name, "Point") == 0)
        return agoge_type_struct(name, 32, 16, fields, G_N_ELEMENTS(fields));
    return name ? agoge_type_from_name(name) : NULL;
}

static char *make_path(const char *extension)
{
    return g_strdup_printf("%s/data.%s", folder, extension);
}

static AgogeArray *load(const Case *test, const char *contents, size_t size,
                        AgogeDiagnostics *notes, GError **error)
{
    g_autofree char *path = make_path(test->extension);
    const AgogeType *type = find_type(test->type);

    g_assert_true(g_file_set_contents_full(path, contents, (gssize)size, G_FILE_SET_CONTENTS_NONE,
                                           0600, NULL));
    g_autoptr(AgogeArray) array = agoge_array_load(path, type, test->columns, notes, error);
    g_unlink(path);
    return array && type ? agoge_array_convert(array, type, error) : g_steal_pointer(&array);
}

static void assert_holds(const AgogeArray *array, const char *expected)
{
    const AgogeType *whole =
        agoge_type_array(agoge_array_get_type(array), agoge_array_get_length(array));
    g_autofree char *shape = agoge_shape_to_text(agoge_array_get_shape(array));
    g_autoptr(GString) text = g_string_append_c(g_string_new(shape), ' ');

    agoge_json_append_element(text, whole, agoge_array_get_data(array));
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_readable(gconstpointer data)
{
    const Case *test = data;
    g_autoptr(AgogeDiagnostics) notes = agoge_diagnostics_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(AgogeArray) array = load(test, test->contents, strlen(test->contents), notes, &error);

    g_assert_no_error(error);
    assert_holds(array, test->expected);
    g_assert_cmpuint(agoge_diagnostics_get_count(notes), ==, test->note != NULL);
    if (test->note)
        g_assert_nonnull(strstr(agoge_diagnostics_get(notes, 0)->message, test->note));
}

static void test_refused(gconstpointer data)
{
    const Case *test = data;
    g_autoptr(GError) error = NULL;

    g_assert_null(load(test, test->contents, strlen(test->contents), NULL, &error));
    g_assert_error(error, AGOGE_ERROR, AGOGE_ERROR_INPUT);
    g_autofree char *message = agoge_error_to_text(error);
    if (!strstr(message, test->expected))
        g_test_fail_printf("'%s' is not in: %s", test->expected, message);
}

static void test_error_cells(void)
{
    static const char *const cells[] = {"#SPILL!", "#NULL!", "#CALC!",       "#NAME?",
                                        "#WERT!",  "#N/D",   "#\u00a1REF!",  "#\u041d/\u0414",
                                        "#Error",  "#NV",    "#GETTING_DATA"};
    static const char *const tables[] = {"x,y\n%s,1\n2,3\n",  "1;2\n3;4\n%s;5\n", "1\t2\n%s\t3\n",
                                         "1 2\n3 4 \n5 %s\n", "v\n1\n\"%s\"\n",   "%s\n1\n2\n"};

    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(tables); j++) {
            g_autofree char *contents = g_strdup_printf(tables[j], cells[i]);
            test_refused(&(Case){"csv", contents, "float", cells[i]});
        }
    }
}

static void test_wide_encodings(void)
{
    static const char *const encodings[] = {"UTF-16", "UTF-16LE", "UTF-16BE",
                                            "UTF-32", "UTF-32BE", "WINDOWS-1252"};

    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        gsize size;
        g_autofree char *bytes = g_convert("no\t\u20ac\r\n1\t1,5\r\n2\t2,25\r\n", -1, encodings[i],
                                           "UTF-8", NULL, &size, NULL);
        g_autoptr(AgogeArray) array =
            load(&(Case){"csv", .columns = "\u20ac"}, bytes, size, NULL, NULL);
        assert_holds(array, COLUMN);
    }

    g_autoptr(AgogeArray) unmarked = load(&(Case){"csv"},
                                          "1\0,\0"
                                          "2\0",
                                          6, NULL, NULL);
    assert_holds(unmarked, "2x1 [1,2]");
}

static void test_deep_json(void)
{
    g_autofree char *text = g_strnfill(1000000, '[');
    g_autoptr(GError) error = NULL;

    g_assert_null(agoge_json_parse_array(text, find_type("int"), &error));
    g_assert_nonnull(strstr(error->message, "nested more than 64 deep"));
}

static void test_enum_names(void)
{
    const AgogeEnumerator colours[] = {{"RED", 1}, {"BLUE", -7}};
    const AgogeType *type = agoge_type_enum("Colour", AGOGE_INT, colours, 2);
    const char *text = "[\"BLUE\", 3, RED]";
    g_autoptr(AgogeArray) array = agoge_json_parse_array(text, type, NULL);

    assert_holds(array, "3 [-7,3,1]");
}

/* Every damaged file gives either an array or an error. */
static void damage(const Case *test, const char *contents, size_t size, GRand *random)
{
    for (int round = 0; round < 40; round++) {
        g_autofree char *copy = g_memdup2(contents, size);
        g_autoptr(GError) error = NULL;
        gint32 end = (gint32)size;

        for (int i = 0; i < 1 + round % 3; i++)
            copy[g_rand_int_range(random, 0, end)] = contents[g_rand_int_range(random, 0, end)];
        size_t kept = round % 4 ? size : (size_t)g_rand_int_range(random, 0, end);
        g_autoptr(AgogeArray) array = load(test, copy, kept, NULL, &error);
        g_assert_true((array == NULL) != (error == NULL));
    }
}

static void test_damaged(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (size_t i = 0; i < G_N_ELEMENTS(readable); i++) {
        const Case *test = &readable[i];
        size_t size = strlen(test->contents);
        g_autoptr(AgogeArray) array = load(test, test->contents, size, NULL, NULL);
        const char *binary = i % 2 || agoge_array_get_type(array)->n_fields ? "npy" : "ibw";
        g_autofree char *path = make_path(binary);
        g_autofree char *bytes = NULL;

        damage(test, test->contents, size, random);
        g_assert_true(agoge_array_save(array, path, NULL, NULL));
        g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
        damage(&(Case){binary}, bytes, size, random);
    }
}

static void add_cases(const char *group, const Case *cases, size_t count, GTestDataFunc test)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("/tables/%s/%zu-%s", group, i, cases[i].extension);
        g_test_add_data_func(name, &cases[i], test);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    folder = g_dir_make_tmp("agoge-tables-XXXXXX", NULL);
    add_cases("readable", readable, G_N_ELEMENTS(readable), test_readable);
    add_cases("refused", refused, G_N_ELEMENTS(refused), test_refused);
    g_test_add_func("/tables/error-cells", test_error_cells);
    g_test_add_func("/tables/wide-encodings", test_wide_encodings);
    g_test_add_func("/tables/deep-json", test_deep_json);
    g_test_add_func("/tables/enum-names", test_enum_names);
    g_test_add_func("/tables/damaged", test_damaged);

    int status = g_test_run();
    g_rmdir(folder);
    return status;
}
