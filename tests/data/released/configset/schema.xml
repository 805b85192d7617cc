<?xml version="1.0" encoding="UTF-8"?>
<!-- A Jinja template, filled in by configset.py. Names that start and end with an underscore are internal. -->
<schema name="freshcrawl" version="1.6">
  <uniqueKey>id</uniqueKey>

  <field name="id" type="code" required="true"/>
  <field name="region" type="code"/>
  <field name="site" type="code"/>
  <field name="url" type="value" docValues="false"/>
  <field name="duplicates" type="values"/>

  <field name="title" type="label"/>
  <field name="company" type="label"/>
  <field name="description" type="prose"/>
  <field name="anchors" type="label" multiValued="true"/>

  <field name="location" type="label"/>
  <field name="location_code" type="code"/>
  <field name="location_path" type="code" multiValued="true"/>
  <field name="location_names" type="label" multiValued="true"/>
  <field name="remote" type="boolean"/>

  <field name="category" type="label"/>
  <field name="category_code" type="code"/>
  <field name="category_path" type="code" multiValued="true"/>
  <field name="experience_years" type="int"/>

  <field name="salary_min" type="double"/>
  <field name="salary_max" type="double"/>
  <field name="salary_yearly" type="double"/>

  <field name="posted_at" type="date"/>
  <field name="valid_through" type="date"/>
  <field name="first_seen" type="date"/>
  <field name="fetched_at" type="date"/>

  <!-- employment_type, education, salary, salary_currency, salary_period, and every extra field. -->
  <dynamicField name="*" type="value"/>

  <!-- posted_at, else first_seen; see the update chain in solrconfig.xml. -->
  <field name="_date_" type="date" stored="false" useDocValuesAsStored="false"/>
  <field name="_revision_" type="long" indexed="false" stored="false" useDocValuesAsStored="false"/>
  <field name="_version_" type="long" indexed="false" stored="false"/>

  <fieldType name="code" class="solr.StrField" docValues="true" sortMissingLast="true"/>
  <fieldType name="boolean" class="solr.BoolField" docValues="true" sortMissingLast="true"/>
  <fieldType name="int" class="solr.IntPointField" docValues="true" sortMissingLast="true"/>
  <fieldType name="long" class="solr.LongPointField" docValues="true"/>
  <fieldType name="double" class="solr.DoublePointField" docValues="true" sortMissingLast="true"/>
  <fieldType name="date" class="solr.DatePointField" docValues="true" sortMissingLast="true"/>

  <!-- Lucene refuses a term over 32 KB, so these store all of a string and match on its first 2,000 characters. -->
  <fieldType name="value" class="solr.SortableTextField" omitNorms="true" omitTermFreqAndPositions="true">
    <analyzer>
      <tokenizer name="keyword"/>
      <filter name="patternReplace" pattern="(?s)^(.{2000}).+" replacement="$1" replace="first"/>
    </analyzer>
  </fieldType>
  <fieldType name="values" class="solr.TextField" multiValued="true" omitNorms="true" omitTermFreqAndPositions="true">
    <analyzer>
      <tokenizer name="keyword"/>
      <filter name="patternReplace" pattern="(?s)^(.{2000}).+" replacement="$1" replace="first"/>
    </analyzer>
  </fieldType>

  

  <!-- A match in a short field scores that field's boost and no more. Word statistics differ between regions'
       collections, and would let a description outrank a title, or an old ad its newer equal. -->
  <fieldType name="label" class="solr.TextField" positionIncrementGap="100" autoGeneratePhraseQueries="true" omitNorms="true"
             uninvertible="false">
    
  <analyzer type="index">
    <charFilter name="mapping" mapping="folding.txt"/>
    
    <tokenizer name="standard"/>
    <filter name="cjkBigram" hiragana="false" katakana="false" hangul="false" outputUnigrams="true"/>
    <filter name="lowercase"/>
    
    <filter name="englishPossessive"/>
    <filter name="asciiFolding"/>
    <filter name="kStem"/>
  </analyzer>
  
    
  <analyzer type="query">
    <charFilter name="mapping" mapping="folding.txt"/>
    
    <!-- The index holds characters and pairs; a query uses pairs alone, which are rarer and so faster. A run of n
         characters has n-1 pairs, so a stop word holds the place of its last one. -->
    <charFilter name="patternReplace" pattern="(\p{IsHan}{2})(?!\p{IsHan})" replacement="$1 endofhanrun "/>
    
    <tokenizer name="standard"/>
    <filter name="cjkBigram" hiragana="false" katakana="false" hangul="false" outputUnigrams="false"/>
    <filter name="lowercase"/>
    
    <filter name="stop" words="placeholder.txt"/>
    
    <filter name="englishPossessive"/>
    <filter name="asciiFolding"/>
    <filter name="kStem"/>
  </analyzer>
  
    <similarity class="solr.BooleanSimilarityFactory"/>
  </fieldType>
  <!-- Uninvertible, a facet on the description would load all its words onto the heap. -->
  <fieldType name="prose" class="solr.TextField" autoGeneratePhraseQueries="true" omitNorms="true" uninvertible="false">
    
  <analyzer type="index">
    <charFilter name="mapping" mapping="folding.txt"/>
    
    <tokenizer name="standard"/>
    <filter name="cjkBigram" hiragana="false" katakana="false" hangul="false" outputUnigrams="true"/>
    <filter name="lowercase"/>
    
    <filter name="englishPossessive"/>
    <filter name="asciiFolding"/>
    <filter name="kStem"/>
  </analyzer>
  
    
  <analyzer type="query">
    <charFilter name="mapping" mapping="folding.txt"/>
    
    <!-- The index holds characters and pairs; a query uses pairs alone, which are rarer and so faster. A run of n
         characters has n-1 pairs, so a stop word holds the place of its last one. -->
    <charFilter name="patternReplace" pattern="(\p{IsHan}{2})(?!\p{IsHan})" replacement="$1 endofhanrun "/>
    
    <tokenizer name="standard"/>
    <filter name="cjkBigram" hiragana="false" katakana="false" hangul="false" outputUnigrams="false"/>
    <filter name="lowercase"/>
    
    <filter name="stop" words="placeholder.txt"/>
    
    <filter name="englishPossessive"/>
    <filter name="asciiFolding"/>
    <filter name="kStem"/>
  </analyzer>
  
  </fieldType>
</schema>