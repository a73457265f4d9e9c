import { strToU8, zipSync } from "fflate";
import writeExcelFile from "write-excel-file/node";
import { file } from "./files.ts";

/** A workbook as a library saves it. */
export async function workbook(sheets: Record<string, unknown[][]>): Promise<string> {
  const list = Object.entries(sheets).map(([sheet, data]) => ({ sheet, data }));
  return file(await writeExcelFile(list as never).toBuffer(), "input.xlsx");
}

/** A workbook with one column, "a", of cells given as XML after their address. */
export function rawWorkbook(cells: string[], settings = ""): string {
  const rows = ['t="str"><v>a</v>', ...cells].map(
    (cell, index) => `<row r="${index + 1}"><c r="A${index + 1}" ${cell}</c></row>`,
  );
  const relationships = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const parts = {
    "xl/workbook.xml": `<workbook xmlns:r="${relationships}">${settings}<sheets><sheet name="S" sheetId="1" r:id="r1"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="r1" Type="${relationships}/worksheet" Target="worksheets/sheet1.xml"/></Relationships>`,
    "xl/styles.xml":
      '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="46"/></cellXfs></styleSheet>',
    "xl/worksheets/sheet1.xml": `<worksheet><sheetData>${rows.join("")}</sheetData></worksheet>`,
  };
  const entries = Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]);
  return file(zipSync(Object.fromEntries(entries)), "input.xlsx");
}
