<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
  <w:docDefaults>
    <w:rPrDefault><w:rPr><w:rFonts w:ascii="$font" w:hAnsi="$font" w:cs="$font"/><w:sz w:val="20"/><w:szCs w:val="20"/></w:rPr></w:rPrDefault>
    <w:pPrDefault/>
  </w:docDefaults>
  <w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/>
    <w:pPr><w:widowControl/><w:autoSpaceDE w:val="0"/><w:autoSpaceDN w:val="0"/></w:pPr></w:style>
  <w:style w:type="paragraph" w:styleId="BodyText"><w:name w:val="Body Text"/><w:basedOn w:val="Normal"/><w:qFormat/>
    <w:pPr><w:spacing w:before="100" w:after="100" w:line="276" w:lineRule="auto"/></w:pPr></w:style>
  <w:style w:type="paragraph" w:styleId="Title"><w:name w:val="Title"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/><w:qFormat/>
    <w:pPr><w:keepNext/><w:pBdr><w:top w:val="single" w:sz="24" w:space="14" w:color="$heading"/></w:pBdr><w:spacing w:after="140"/></w:pPr><w:rPr><w:b/><w:color w:val="$heading"/><w:sz w:val="42"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="Byline" w:customStyle="1"><w:name w:val="Byline"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:spacing w:after="40"/></w:pPr><w:rPr><w:color w:val="$muted"/><w:sz w:val="17"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/><w:qFormat/>
    <w:pPr><w:keepNext/><w:keepLines/><w:spacing w:before="380" w:after="120"/><w:outlineLvl w:val="0"/></w:pPr><w:rPr><w:b/><w:color w:val="$heading"/><w:sz w:val="27"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="Heading2"><w:name w:val="heading 2"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/><w:qFormat/>
    <w:pPr><w:keepNext/><w:keepLines/><w:spacing w:before="260" w:after="60"/><w:outlineLvl w:val="1"/></w:pPr><w:rPr><w:b/><w:color w:val="$accent"/><w:sz w:val="22"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="Heading3"><w:name w:val="heading 3"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/><w:qFormat/>
    <w:pPr><w:keepNext/><w:keepLines/><w:spacing w:before="180" w:after="40"/><w:outlineLvl w:val="2"/></w:pPr><w:rPr><w:b/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="ListBullet"><w:name w:val="List Bullet"/><w:basedOn w:val="BodyText"/><w:qFormat/>
    <w:pPr><w:spacing w:before="40" w:after="60"/></w:pPr></w:style>
  <w:style w:type="paragraph" w:styleId="ListNumber"><w:name w:val="List Number"/><w:basedOn w:val="BodyText"/><w:qFormat/>
    <w:pPr><w:spacing w:before="40" w:after="60"/></w:pPr></w:style>
  <w:style w:type="paragraph" w:styleId="Caption"><w:name w:val="caption"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/><w:qFormat/>
    <w:pPr><w:keepNext/><w:keepLines/><w:spacing w:before="240" w:after="100"/></w:pPr><w:rPr><w:color w:val="$ink"/><w:sz w:val="18"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="Figure" w:customStyle="1"><w:name w:val="Figure"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:spacing w:after="140"/><w:jc w:val="center"/></w:pPr></w:style>
  <w:style w:type="paragraph" w:styleId="Note" w:customStyle="1"><w:name w:val="Note"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:spacing w:before="100" w:after="100"/></w:pPr><w:rPr><w:color w:val="$muted"/><w:sz w:val="16"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="Verification" w:customStyle="1"><w:name w:val="Verification"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:keepLines/><w:pBdr><w:top w:val="single" w:sz="4" w:space="5" w:color="$rule"/></w:pBdr><w:spacing w:before="120" w:after="240"/></w:pPr><w:rPr><w:color w:val="$muted"/><w:sz w:val="15"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="NeedsReview" w:customStyle="1"><w:name w:val="Needs Review"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:keepLines/><w:pBdr><w:top w:val="single" w:sz="4" w:space="4" w:color="$alarm_tint"/><w:left w:val="single" w:sz="18" w:space="7" w:color="$alarm"/><w:bottom w:val="single" w:sz="4" w:space="4" w:color="$alarm_tint"/><w:right w:val="single" w:sz="4" w:space="6" w:color="$alarm_tint"/></w:pBdr>
      <w:shd w:val="clear" w:color="auto" w:fill="$alarm_tint"/><w:spacing w:after="50"/><w:ind w:left="180" w:right="130"/></w:pPr><w:rPr><w:sz w:val="18"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="TOCHeading"><w:name w:val="TOC Heading"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/>
    <w:pPr><w:keepNext/><w:spacing w:before="360" w:after="80"/></w:pPr><w:rPr><w:b/><w:color w:val="$heading"/><w:sz w:val="22"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="TOC1"><w:name w:val="toc 1"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:keepLines/><w:pBdr><w:bottom w:val="single" w:sz="4" w:space="2" w:color="$rule"/><w:between w:val="single" w:sz="4" w:space="2" w:color="$rule"/></w:pBdr><w:spacing w:before="30" w:after="0"/></w:pPr><w:rPr><w:sz w:val="18"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="TOC2"><w:name w:val="toc 2"/><w:basedOn w:val="TOC1"/><w:pPr><w:ind w:left="280"/></w:pPr></w:style>
  <w:style w:type="paragraph" w:styleId="PageFooter" w:customStyle="1"><w:name w:val="Page Footer"/><w:basedOn w:val="Normal"/>
    <w:rPr><w:color w:val="$muted"/><w:sz w:val="15"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="TableText" w:customStyle="1"><w:name w:val="Table Text"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:spacing w:before="56" w:after="56" w:line="240" w:lineRule="auto"/><w:jc w:val="left"/></w:pPr><w:rPr><w:sz w:val="17"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="TableNumber" w:customStyle="1"><w:name w:val="Table Number"/><w:basedOn w:val="TableText"/>
    <w:pPr><w:jc w:val="right"/></w:pPr></w:style>
  <w:style w:type="paragraph" w:styleId="SmallTableText" w:customStyle="1"><w:name w:val="Small Table Text"/><w:basedOn w:val="TableText"/>
    <w:pPr><w:spacing w:before="28" w:after="28"/></w:pPr><w:rPr><w:sz w:val="15"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="SmallTableNumber" w:customStyle="1"><w:name w:val="Small Table Number"/><w:basedOn w:val="SmallTableText"/>
    <w:pPr><w:jc w:val="right"/></w:pPr></w:style>
  <w:style w:type="character" w:styleId="Strong"><w:name w:val="Strong"/><w:qFormat/><w:rPr><w:b/></w:rPr></w:style>
  <w:style w:type="character" w:styleId="Emphasis"><w:name w:val="Emphasis"/><w:qFormat/><w:rPr><w:i/></w:rPr></w:style>
  <w:style w:type="character" w:styleId="StrongEmphasis" w:customStyle="1"><w:name w:val="Strong Emphasis"/><w:rPr><w:b/><w:i/></w:rPr></w:style>
  <w:style w:type="character" w:styleId="Identifier" w:customStyle="1"><w:name w:val="Identifier"/><w:rPr><w:noProof/><w:color w:val="$muted"/></w:rPr></w:style>
  <w:style w:type="character" w:styleId="EvidenceMark" w:customStyle="1"><w:name w:val="Evidence Mark"/><w:rPr><w:color w:val="$accent"/><w:vertAlign w:val="superscript"/></w:rPr></w:style>
  <w:style w:type="character" w:styleId="Doubted" w:customStyle="1"><w:name w:val="Doubted"/><w:rPr><w:shd w:val="clear" w:color="auto" w:fill="$mark"/></w:rPr></w:style>
  <w:style w:type="character" w:styleId="ReviewFlag" w:customStyle="1"><w:name w:val="Review Flag"/><w:rPr><w:b/><w:color w:val="$alarm"/></w:rPr></w:style>
  <w:style w:type="table" w:styleId="ReportTable" w:customStyle="1"><w:name w:val="Report Table"/>
    <w:tblPr><w:tblBorders><w:bottom w:val="single" w:sz="4" w:space="0" w:color="$rule"/><w:insideH w:val="single" w:sz="4" w:space="0" w:color="$rule"/></w:tblBorders>
      <w:tblCellMar><w:left w:w="90" w:type="dxa"/><w:right w:w="90" w:type="dxa"/></w:tblCellMar></w:tblPr>
    <w:tblStylePr w:type="firstRow"><w:rPr><w:b/><w:color w:val="$heading"/></w:rPr>
      <w:tcPr><w:tcBorders><w:bottom w:val="single" w:sz="8" w:space="0" w:color="$heading"/></w:tcBorders><w:vAlign w:val="bottom"/></w:tcPr></w:tblStylePr>
    <w:tblStylePr w:type="lastRow"><w:rPr><w:b/></w:rPr>
      <w:tcPr><w:tcBorders><w:top w:val="single" w:sz="8" w:space="0" w:color="$heading"/></w:tcBorders><w:shd w:val="clear" w:color="auto" w:fill="$tint"/></w:tcPr></w:tblStylePr></w:style>
  <w:style w:type="table" w:styleId="Tiles" w:customStyle="1"><w:name w:val="Tiles"/>
    <w:tblPr><w:tblBorders><w:insideV w:val="single" w:sz="48" w:space="0" w:color="FFFFFF"/></w:tblBorders><w:tblCellMar><w:left w:w="170" w:type="dxa"/><w:right w:w="170" w:type="dxa"/></w:tblCellMar></w:tblPr>
    <w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="$tint"/></w:tcPr></w:style>
  <w:style w:type="paragraph" w:styleId="TileName" w:customStyle="1"><w:name w:val="Tile Name"/><w:basedOn w:val="TableText"/>
    <w:pPr><w:spacing w:before="150" w:after="0"/></w:pPr><w:rPr><w:color w:val="$muted"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="TileFigure" w:customStyle="1"><w:name w:val="Tile Figure"/><w:basedOn w:val="TableText"/>
    <w:pPr><w:spacing w:before="50" w:after="50"/></w:pPr><w:rPr><w:b/><w:color w:val="$heading"/><w:sz w:val="38"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="SmallTileFigure" w:customStyle="1"><w:name w:val="Small Tile Figure"/><w:basedOn w:val="TileFigure"/>
    <w:rPr><w:sz w:val="27"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="TinyTileFigure" w:customStyle="1"><w:name w:val="Tiny Tile Figure"/><w:basedOn w:val="TileFigure"/>
    <w:rPr><w:sz w:val="21"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="TileChange" w:customStyle="1"><w:name w:val="Tile Change"/><w:basedOn w:val="TableText"/>
    <w:pPr><w:spacing w:before="0" w:after="150"/></w:pPr><w:rPr><w:color w:val="$muted"/><w:sz w:val="16"/></w:rPr></w:style>
  <w:style w:type="paragraph" w:styleId="TableGap" w:customStyle="1"><w:name w:val="Table Gap"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:spacing w:before="0" w:after="0" w:line="120" w:lineRule="exact"/></w:pPr></w:style>
  <w:style w:type="character" w:styleId="Favourable" w:customStyle="1"><w:name w:val="Favourable"/>
    <w:rPr><w:color w:val="$good"/></w:rPr></w:style>
  <w:style w:type="character" w:styleId="Unfavourable" w:customStyle="1"><w:name w:val="Unfavourable"/>
    <w:rPr><w:b/><w:color w:val="$bad"/></w:rPr></w:style>
</w:styles>
