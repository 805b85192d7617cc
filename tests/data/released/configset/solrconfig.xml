<?xml version="1.0" encoding="UTF-8"?>
<config>
  <luceneMatchVersion>9.0</luceneMatchVersion>
  <schemaFactory class="ClassicIndexSchemaFactory"/>
  <directoryFactory name="DirectoryFactory" class="${solr.directoryFactory:solr.NRTCachingDirectoryFactory}"/>

  <indexConfig>
    <ramBufferSizeMB>48</ramBufferSizeMB>
  </indexConfig>

  <updateHandler class="solr.DirectUpdateHandler2">
    <updateLog>
      <str name="dir">${solr.ulog.dir:}</str>
    </updateLog>
    <!-- Bounds the log that a restart replays. It opens no searcher: only our own commit publishes. -->
    <autoCommit>
      <maxSize>256m</maxSize>
      <openSearcher>false</openSearcher>
    </autoCommit>
  </updateHandler>

  <updateRequestProcessorChain name="ads" default="true">
    <processor class="solr.CloneFieldUpdateProcessorFactory">
      <str name="source">posted_at</str>
      <str name="dest">_date_</str>
    </processor>
    <processor class="solr.CloneFieldUpdateProcessorFactory">
      <str name="source">first_seen</str>
      <str name="dest">_date_</str>
    </processor>
    <processor class="solr.FirstFieldValueUpdateProcessorFactory">
      <str name="fieldName">_date_</str>
    </processor>
    <processor class="solr.DistributedUpdateProcessorFactory"/>
    <processor class="solr.RunUpdateProcessorFactory"/>
  </updateRequestProcessorChain>

  <query>
    <filterCache size="256" autowarmCount="0"/>
    <queryResultCache size="256" autowarmCount="0"/>
    <documentCache size="256"/>
    <enableLazyFieldLoading>true</enableLazyFieldLoading>
    <queryResultWindowSize>20</queryResultWindowSize>
    <queryResultMaxDocsCached>200</queryResultMaxDocsCached>
    <!-- Builds the facets' term tables before a commit is published, or the next searches would wait for that. -->
    <listener event="newSearcher" class="solr.QuerySenderListener">
      <arr name="queries">
        <lst>
          <str name="rows">0</str>
          <str name="facet">true</str>
          <str name="facet.field">region</str>
          <str name="facet.field">site</str>
          <str name="facet.field">location_path</str>
          <str name="facet.field">category_path</str>
        </lst>
      </arr>
    </listener>
  </query>

  <requestDispatcher>
    <httpCaching never304="true"/>
  </requestDispatcher>

  <requestHandler name="/select" class="solr.SearchHandler">
    <lst name="defaults">
      <str name="defType">edismax</str>
      <str name="qf">title^1000 anchors^300 company^200 category^100 location^100 location_names^100 description</str>
      <str name="pf">title^500</str>
      <str name="df">description</str>
      <str name="q.alt">*:*</str>
      <str name="q.op">AND</str>
      <str name="sow">true</str>
      <str name="sort">score desc, _date_ desc, id asc</str>
      <str name="echoParams">none</str>
    </lst>
  </requestHandler>
</config>
