<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
  <w:docDefaults>
    <w:rPrDefault><w:rPr><w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Calibri"/><w:sz w:val="21"/><w:szCs w:val="21"/></w:rPr></w:rPrDefault>
    <w:pPrDefault/>
  </w:docDefaults>
  <w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/>
    <w:pPr><w:widowControl/><w:autoSpaceDE w:val="0"/><w:autoSpaceDN w:val="0"/></w:pPr></w:style>
  <w:style w:type="paragraph" w:styleId="BodyText"><w:name w:val="Body Text"/><w:basedOn w:val="Normal"/><w:qFormat/>
    <w:pPr><w:spacing w:before="100" w:after="100" w:line="264" w:lineRule="auto"/></w:pPr></w:style>
  <w:style w:type="paragraph" w:styleId="Title"><w:name w:val="Title"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/><w:qFormat/>
    <w:pPr><w:keepNext/><w:spacing w:after="100"/></w:pPr><w:rPr><w:b/><w:color w:val="173F5F"/><w:sz w:val="44"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="Byline" w:customStyle="1"><w:name w:val="Byline"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:spacing w:after="30"/></w:pPr><w:rPr><w:color w:val="5D6975"/><w:sz w:val="19"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/><w:qFormat/>
    <w:pPr><w:keepNext/><w:keepLines/><w:pBdr><w:bottom w:val="single" w:sz="4" w:space="2" w:color="C9D3DC"/></w:pBdr><w:spacing w:before="360" w:after="120"/><w:outlineLvl w:val="0"/></w:pPr>
    <w:rPr><w:b/><w:color w:val="173F5F"/><w:sz w:val="28"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="Heading2"><w:name w:val="heading 2"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/><w:qFormat/>
    <w:pPr><w:keepNext/><w:keepLines/><w:spacing w:before="260" w:after="60"/><w:outlineLvl w:val="1"/></w:pPr><w:rPr><w:b/><w:color w:val="24608F"/><w:sz w:val="24"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="Heading3"><w:name w:val="heading 3"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/><w:qFormat/>
    <w:pPr><w:keepNext/><w:keepLines/><w:spacing w:before="180" w:after="40"/><w:outlineLvl w:val="2"/></w:pPr><w:rPr><w:b/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="ListBullet"><w:name w:val="List Bullet"/><w:basedOn w:val="BodyText"/><w:qFormat/>
    <w:pPr><w:spacing w:before="40" w:after="60"/></w:pPr></w:style>
  <w:style w:type="paragraph" w:styleId="ListNumber"><w:name w:val="List Number"/><w:basedOn w:val="BodyText"/><w:qFormat/>
    <w:pPr><w:spacing w:before="40" w:after="60"/></w:pPr></w:style>
  <w:style w:type="paragraph" w:styleId="Caption"><w:name w:val="caption"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/><w:qFormat/>
    <w:pPr><w:keepNext/><w:keepLines/><w:spacing w:before="220" w:after="80"/></w:pPr><w:rPr><w:color w:val="3D4A57"/><w:sz w:val="19"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="Figure" w:customStyle="1"><w:name w:val="Figure"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:spacing w:after="140"/><w:jc w:val="center"/></w:pPr></w:style>
  <w:style w:type="paragraph" w:styleId="Note" w:customStyle="1"><w:name w:val="Note"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:keepNext/><w:spacing w:after="100"/></w:pPr><w:rPr><w:color w:val="5D6975"/><w:sz w:val="18"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="Verification" w:customStyle="1"><w:name w:val="Verification"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:keepLines/><w:pBdr><w:top w:val="single" w:sz="4" w:space="4" w:color="EEF3F8"/><w:left w:val="single" w:sz="18" w:space="7" w:color="24608F"/><w:bottom w:val="single" w:sz="4" w:space="4" w:color="EEF3F8"/><w:right w:val="single" w:sz="4" w:space="6" w:color="EEF3F8"/></w:pBdr>
      <w:shd w:val="clear" w:color="auto" w:fill="EEF3F8"/><w:spacing w:before="200" w:after="160"/><w:ind w:left="180" w:right="130"/></w:pPr><w:rPr><w:sz w:val="18"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="NeedsReview" w:customStyle="1"><w:name w:val="Needs Review"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:keepLines/><w:pBdr><w:top w:val="single" w:sz="4" w:space="4" w:color="FDF1E7"/><w:left w:val="single" w:sz="18" w:space="7" w:color="B3261E"/><w:bottom w:val="single" w:sz="4" w:space="4" w:color="FDF1E7"/><w:right w:val="single" w:sz="4" w:space="6" w:color="FDF1E7"/></w:pBdr>
      <w:shd w:val="clear" w:color="auto" w:fill="FDF1E7"/><w:spacing w:after="50"/><w:ind w:left="180" w:right="130"/></w:pPr><w:rPr><w:sz w:val="19"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="TOCHeading"><w:name w:val="TOC Heading"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/>
    <w:pPr><w:keepNext/><w:spacing w:before="280" w:after="60"/></w:pPr><w:rPr><w:b/><w:color w:val="5D6975"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="TOC1"><w:name w:val="toc 1"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:spacing w:after="24"/></w:pPr><w:rPr><w:color w:val="24608F"/><w:sz w:val="19"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="TOC2"><w:name w:val="toc 2"/><w:basedOn w:val="TOC1"/><w:pPr><w:ind w:left="280"/></w:pPr></w:style>
  <w:style w:type="paragraph" w:styleId="PageFooter" w:customStyle="1"><w:name w:val="Page Footer"/><w:basedOn w:val="Normal"/>
    <w:rPr><w:color w:val="5D6975"/><w:sz w:val="17"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="TableText" w:customStyle="1"><w:name w:val="Table Text"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:spacing w:before="36" w:after="36" w:line="240" w:lineRule="auto"/><w:jc w:val="left"/></w:pPr><w:rPr><w:sz w:val="18"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="TableNumber" w:customStyle="1"><w:name w:val="Table Number"/><w:basedOn w:val="TableText"/>
    <w:pPr><w:jc w:val="right"/></w:pPr></w:style>
  <w:style w:type="paragraph" w:styleId="SmallTableText" w:customStyle="1"><w:name w:val="Small Table Text"/><w:basedOn w:val="TableText"/>
    <w:pPr><w:spacing w:before="24" w:after="24"/></w:pPr><w:rPr><w:sz w:val="16"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="SmallTableNumber" w:customStyle="1"><w:name w:val="Small Table Number"/><w:basedOn w:val="SmallTableText"/>
    <w:pPr><w:jc w:val="right"/></w:pPr></w:style>
  <w:style w:type="paragraph" w:styleId="AfterTable" w:customStyle="1"><w:name w:val="After Table"/><w:basedOn w:val="BodyText"/><w:next w:val="BodyText"/>
    <w:pPr><w:spacing w:before="220"/></w:pPr></w:style>
  <w:style w:type="character" w:styleId="Strong"><w:name w:val="Strong"/><w:qFormat/><w:rPr><w:b/></w:rPr></w:style>
  <w:style w:type="character" w:styleId="Emphasis"><w:name w:val="Emphasis"/><w:qFormat/><w:rPr><w:i/></w:rPr></w:style>
  <w:style w:type="character" w:styleId="StrongEmphasis" w:customStyle="1"><w:name w:val="Strong Emphasis"/><w:rPr><w:b/><w:i/></w:rPr></w:style>
  <w:style w:type="character" w:styleId="Identifier" w:customStyle="1"><w:name w:val="Identifier"/><w:rPr><w:noProof/><w:color w:val="5D6975"/></w:rPr></w:style>
  <w:style w:type="character" w:styleId="EvidenceMark" w:customStyle="1"><w:name w:val="Evidence Mark"/><w:rPr><w:color w:val="46739B"/><w:vertAlign w:val="superscript"/></w:rPr></w:style>
  <w:style w:type="character" w:styleId="Doubted" w:customStyle="1"><w:name w:val="Doubted"/><w:rPr><w:shd w:val="clear" w:color="auto" w:fill="FFEDB8"/></w:rPr></w:style>
  <w:style w:type="character" w:styleId="ReviewFlag" w:customStyle="1"><w:name w:val="Review Flag"/><w:rPr><w:b/><w:color w:val="B3261E"/></w:rPr></w:style>
  <w:style w:type="table" w:styleId="ReportTable" w:customStyle="1"><w:name w:val="Report Table"/>
    <w:tblPr><w:tblBorders><w:bottom w:val="single" w:sz="6" w:space="0" w:color="A9B7C4"/><w:insideH w:val="single" w:sz="4" w:space="0" w:color="DDE2E7"/></w:tblBorders>
      <w:tblCellMar><w:left w:w="90" w:type="dxa"/><w:right w:w="90" w:type="dxa"/></w:tblCellMar></w:tblPr>
    <w:tblStylePr w:type="firstRow"><w:rPr><w:b/><w:color w:val="173F5F"/></w:rPr>
      <w:tcPr><w:tcBorders><w:bottom w:val="single" w:sz="8" w:space="0" w:color="24608F"/></w:tcBorders><w:shd w:val="clear" w:color="auto" w:fill="EEF3F8"/><w:vAlign w:val="bottom"/></w:tcPr></w:tblStylePr>
  </w:style>
</w:styles>
